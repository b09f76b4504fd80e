import { expect, test } from 'vitest';
import { expand, limitValues, mentions, placeholderProblems } from './placeholders.ts';

const values = { input: '/a b/{id}/$&', id: '7', workload: ['/probe', 'x y'] };

test('a value stays one word, and is not expanded again', () => {
  expect(expand(['{input}', '{input}:/in-{id}'], values)).toEqual(['/a b/{id}/$&', '/a b/{id}/$&:/in-7']);
});

test('a list becomes words when alone, and is quoted inside a word', () => {
  expect(expand(['{workload}', 'exec {workload}'], values)).toEqual(['/probe', 'x y', "exec /probe 'x y'"]);
});

test("other programs' braces are left alone", () => {
  const words = ['{{.Id}}', '{{id}}', `$${'{id}'}`, '{}', '{print}', '{uid}', '{mode}', '{constructor}'];
  expect(expand(words, values)).toEqual(words);
  expect(mentions(words, 'id')).toBe(false);
  expect(placeholderProblems(words, 'launcher', [])).toEqual([]);
});

test('a placeholder is found inside JSON', () => {
  expect(mentions(['{"job":{id}}'], 'id')).toBe(true);
});

test('limits are given in seconds and bytes', () => {
  expect(limitValues({ time: 1500, memory: 1024 })).toEqual({ 'limit.time': '1.5', 'limit.memory': '1024' });
});
