// Markup is made only by the `html` tag, which escapes every string that is put into it.
import { xml } from '../../base/escape.ts';

export class Markup {
  constructor(readonly source: string) {}
}

/** `false`, null and undefined show nothing, so that a condition can stand in a template. */
export type Content = Markup | string | number | false | null | undefined | Content[];

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(sourceOf).join('');
  return content === false || content === null || content === undefined ? '' : xml(String(content));
}

export const isEmpty = (content: Content): boolean => sourceOf(content) === '';

/** Attribute values must stand in double quotes. */
export function html(literals: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(literals.map((text, index) => text.replace(/\n\s+/g, '\n') + sourceOf(values[index])).join(''));
}
