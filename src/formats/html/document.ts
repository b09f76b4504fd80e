// One HTML file, with no script and no outside request.
import { createHash } from 'node:crypto';
import { type Content, html, isEmpty, Markup } from './markup.ts';

export interface Page {
  title: string;
  style: string;
  header: Content;
  /** An empty one is left out. */
  sections: { id: string; title: string; body: Content }[];
  footer: string;
}

/** Only our own style sheet applies. The empty icon keeps a browser from asking for /favicon.ico. */
function policy(style: string): string {
  const digest = createHash('sha256').update(style).digest('base64');
  return `default-src 'none'; style-src 'sha256-${digest}'; img-src data:; base-uri 'none'; form-action 'none'`;
}

export function renderPage({ title, style, header, sections: all, footer }: Page): string {
  const sections = all.filter(({ body }) => !isEmpty(body));
  const page = html`<!doctype html>
    <html lang="en">
    <head>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="${policy(style)}">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <meta name="color-scheme" content="light dark">
      <title>sandproof: ${title}</title>
      <link rel="icon" href="data:,">
      <style>${new Markup(style)}</style>
    </head>
    <body>
      ${header}
      <nav aria-label="Sections">${sections.map(({ id, title }) => html`<a href="#${id}">${title}</a>`)}</nav>
      <main>${sections.map(({ id, title, body }) => html`<section id="${id}"><h2>${title}</h2>${body}</section>`)}</main>
      <footer class="quiet">${footer}</footer>
    </body>
    </html>`;
  return `${page.source}\n`;
}
