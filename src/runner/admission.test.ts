import { expect, test } from 'vitest';
import { barredByContract, barredByInventory } from './admission.ts';

const ID = 'network.made-up';

const contractWith = ({ terms = {}, supervisor = {}, sandbox = {} } = {}) => ({
  contract: { except: {}, ...terms },
  supervisor,
  sandbox: { command: ['box'], ...sandbox },
});

const said = (judgement) => (judgement ? (judgement.reason ?? judgement.verdict) : 'runs');

test.each([
  [{}, {}, 'runs'],
  [{}, { terms: { except: { [ID]: 'why' } } }, 'not-promised'],
  [{}, { terms: { except: { network: 'why' } } }, 'not-promised'],
  [{}, { terms: { except: { identity: 'why' } } }, 'runs'],
  [{ hooks: ['export'] }, {}, 'no-hook'],
  [{ hooks: ['export'] }, { supervisor: { export: {} } }, 'runs'],
  [{ folders: ['input'] }, {}, 'not-promised'],
  [{ folders: ['input'] }, { sandbox: { command: ['box', '{input}'] } }, 'runs'],
])('a check that needs %j, under the contract %j: %s', (needs, contract, expected) => {
  expect(said(barredByContract({ id: ID, needs }, contractWith(contract), new Set([ID])))).toBe(expected);
  expect(said(barredByContract({ id: ID, needs }, contractWith(contract), new Set()))).toBe('deselected');
});

const ABLE = { sameHost: true, processesVisible: true, hasLauncher: true, lacks: [] };

test.each([
  [{ host: true, processes: true, launcher: true, uses: ['kernel'], exhausts: 'disk' }, {}, {}, 'runs'],
  [{ uses: ['kernel'] }, { lacks: ['kernel'] }, {}, 'unsupported'],
  [{ launcher: true }, { hasLauncher: false }, {}, 'unsupported'],
  [{ host: true }, { sameHost: false }, {}, 'inconclusive'],
  [{ processes: true }, { processesVisible: false }, {}, 'inconclusive'],
  [{ processes: true }, { processesVisible: false, carried: true }, {}, 'runs'],
  [{ folders: ['input'] }, {}, {}, 'inconclusive'],
  [{ exhausts: 'disk' }, { existing: true }, {}, 'inconclusive'],
  [{ exhausts: 'disk' }, { existing: true }, { disposable: true }, 'runs'],
  [{ limit: 'cpu', host: true }, { sameHost: false }, {}, 'runs'],
])('a check that needs %j, in a sandbox with %j and %j: %s', (needs, abilities, sandbox, expected) => {
  const inventory = { abilities: { ...ABLE, ...abilities }, points: {}, promised: {} };
  expect(said(barredByInventory({ needs }, contractWith({ sandbox }), inventory))).toBe(expected);
});
