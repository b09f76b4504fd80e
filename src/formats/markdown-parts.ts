// Markdown blocks. Each escapes the text that it is given, and is empty when there is nothing to show.
import { markdownTable } from 'markdown-table';
import { markdown } from '../base/escape.ts';

export function table(heads: string[], rows: string[][]): string {
  if (rows.length === 0) return '';
  // Aligning would pad every row to the longest cell, which a sandbox chooses.
  return markdownTable([heads, ...rows.map((row) => row.map(markdown))], { alignDelimiters: false });
}

export const list = (entries: string[]): string => entries.map((entry) => `- ${markdown(entry)}`).join('\n');

export const labelled = (label: string, text: string): string => `**${markdown(label)}:** ${markdown(text)}`;

export const joinBlocks = (blocks: string[]): string => blocks.filter(Boolean).join('\n\n');

export function section(level: number, title: string, ...blocks: string[]): string {
  const body = joinBlocks(blocks);
  return body && `${'#'.repeat(level)} ${markdown(title)}\n\n${body}`;
}
