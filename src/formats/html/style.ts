// The page's style sheet. A verdict's class sets --tone, which its icon, edge and bar take.

const COLOURS = `
:root {
  --page: #f7f7f5; --card: #fff; --well: #f0f0ed; --line: #dddcd7; --ink: #1d2125; --quiet: #596068;
  --link: #1c5a9e; --bar: #6584a3; --pass: #1b6e42; --fail: #b3261e; --inconclusive: #855700;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #131619; --card: #1b1f23; --well: #252a30; --line: #343a41; --ink: #e5e7e9; --quiet: #a2aab3;
    --link: #8bbcf2; --bar: #6b8cad; --pass: #70cc98; --fail: #ff958b; --inconclusive: #e6ba60;
  }
}
.pass { --tone: var(--pass); }
.fail { --tone: var(--fail); }
.inconclusive { --tone: var(--inconclusive); }
.skipped { --tone: var(--quiet); }`;

const PAGE = `
* { box-sizing: border-box; min-width: 0; }
html { background: var(--page); color: var(--ink); -webkit-text-size-adjust: 100%; }
body {
  max-width: 74rem; margin: 0 auto; padding: 2.25rem 2rem; overflow-wrap: anywhere;
  font: .9375rem/1.5 -apple-system, "Segoe UI", Roboto, "Noto Sans", "Liberation Sans", sans-serif;
}
h1, h2, h3, p, ul, ol, dl, dd { margin: 0; }
h1 { font-size: 1.9rem; line-height: 1.2; letter-spacing: -.01em; }
h2 { font-size: 1.2rem; margin: 2.25rem 0 .75rem; }
h3 { font-size: 1em; }
section > h3 { margin: 1.4rem 0 .5rem; }
section > p { margin: -.35rem 0 .75rem; }
ul { padding-left: 1.1rem; }
code { font: .9em/1.5 ui-monospace, Menlo, Consolas, "Liberation Mono", monospace; }
h3 code { font-weight: 600; font-size: .95em; }
a { color: var(--link); text-underline-offset: .2em; }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px; border-radius: 4px; }
.quiet { color: var(--quiet); font-weight: 400; }
.title { display: flex; flex-wrap: wrap; gap: .5rem 2rem; align-items: baseline; justify-content: space-between; }
.counts { display: flex; flex-wrap: wrap; gap: .25rem 1.25rem; }
.command { margin: 1rem 0 .75rem; padding: .65rem .9rem; background: var(--well); border-radius: 6px; }
header .card { margin-top: 1rem; }
nav { display: flex; flex-wrap: wrap; gap: 0 1.4rem; margin-top: 1.25rem; padding: .3rem 0; border-block: 1px solid var(--line); }
nav a { padding: .3rem 0; }
nav a:not(:hover), .counts a { text-decoration: none; }
footer { margin-top: 2.5rem; }`;

const PARTS = `
.card { background: var(--card); border: 1px solid var(--line); border-radius: 8px; padding: .9rem 1.1rem; margin-bottom: .65rem; }
.card.flush, details.card { padding: 0; }
.card.edged { border-left: 4px solid var(--tone); }
.edged > h3 { display: flex; flex-wrap: wrap; gap: .1rem .75rem; align-items: baseline; margin-bottom: .3rem; }
.edged > h3 .badge { white-space: normal; }
.edged > ul, .lead { margin-bottom: .5rem; }
.lead { font-size: 1.05rem; }
.seen + .seen { margin-top: .7rem; padding-top: .7rem; border-top: 1px solid var(--line); }
.icon { width: 1.05em; height: 1.05em; flex: none; overflow: visible; fill: none; stroke: var(--tone); stroke-width: 1.5; stroke-linecap: round; stroke-linejoin: round; }
.icon .solid { fill: var(--tone); }
.icon .cut { stroke: var(--card); stroke-width: 1.8; }
.badge { color: var(--tone); font-weight: 600; white-space: nowrap; }
.badge .icon { margin-right: .4em; vertical-align: -.17em; }
.tag { display: inline-block; padding: 0 .5rem; border-radius: 1rem; background: var(--well); color: var(--quiet); font-size: .8rem; font-weight: 400; }
.inventory > div { display: grid; grid-template-columns: 7.5rem 1fr; gap: 0 1rem; padding: .12rem 0; align-items: baseline; }
dt { color: var(--quiet); }
.inventory ul:has(> :only-child) { padding: 0; list-style: none; }
.advice { margin: .55rem -.6rem -.2rem; padding: .4rem .6rem; border-radius: 6px; background: var(--well); }
.advice dt { color: var(--ink); font-weight: 600; }
.settings > div { grid-template-columns: 11rem 1fr; }
.body > .settings > div { padding: .35rem 0; border-top: 1px solid var(--line); }
summary { position: relative; padding: .6rem 2.5rem .6rem 1.1rem; cursor: pointer; list-style: none; }
summary::-webkit-details-marker { display: none; }
summary::after { content: ""; position: absolute; right: 1.1rem; top: 1.05rem; width: .45rem; height: .45rem; border: solid var(--quiet); border-width: 0 1.5px 1.5px 0; rotate: -45deg; }
[open] > summary::after { rotate: 45deg; }
.card > summary > * { margin-right: .5rem; }
.body { padding: .2rem 1.1rem 1rem; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: .55rem 1.1rem; text-align: left; vertical-align: baseline; }
th { color: var(--quiet); font-size: .85rem; font-weight: 400; }
td { border-top: 1px solid var(--line); min-width: 8rem; }
td:has(> div > code:first-child), td:has(.names) { min-width: min(19rem, 25vw); }
.names code { display: block; }`;

const SECTIONS = `
.promises { display: grid; grid-template-columns: repeat(auto-fit, minmax(9.3rem, 1fr)); gap: .55rem; padding: 0; list-style: none; }
.promises li { position: relative; display: flex; flex-direction: column; gap: .2rem; margin: 0; padding: .7rem .75rem; border-top: 3px solid var(--tone); }
.promises li.skipped { border-top-color: var(--line); }
.promises a { color: inherit; text-decoration: none; }
.promises a:hover { text-decoration: underline; }
.promises a::after { content: ""; position: absolute; inset: 0; }
.promises .badge { font-size: .85rem; white-space: normal; }
.promises p { font-size: .8rem; }
.promises p span { display: block; }
.marks { display: flex; flex-wrap: wrap; gap: 3px; align-content: start; min-height: calc(2.1em + 3px); margin: .3rem 0 .2rem; }
.marks:empty { display: none; }
.check + .check, .measured + .measured { border-top: 1px solid var(--line); }
.check summary { display: grid; grid-template-columns: 7.5rem 18rem 1fr; gap: 0 1rem; align-items: baseline; }
.check .inventory { padding: 0 1.1rem .7rem; }
.measured { padding: .75rem 1.1rem; }
.measured h3 .badge { margin-left: .5rem; font-size: .85rem; }
.measured ul { padding: 0; list-style: none; }
.measured li { display: grid; grid-template-columns: 12rem 1fr 21rem; gap: 0 1.25rem; align-items: center; margin-top: .3rem; }
.measured small { margin-left: .4rem; }
.bar { width: 100%; height: 20px; overflow: visible; }
.track { fill: var(--well); }
.within, .beyond { fill: var(--bar); }
.measured.fail .beyond { fill: var(--fail); }
.bar line { stroke: var(--ink); stroke-width: 2; }`;

const TIMELINES = `
.chart { display: grid; grid-template-columns: 6.25rem 1fr; margin: 0 .4rem .75rem 0; color: var(--quiet); font-size: .85rem; }
.chart svg { width: 100%; height: 22px; overflow: visible; }
.chart line { stroke: var(--line); stroke-width: 2; }
.chart circle { fill: var(--link); stroke: var(--card); }
.axis { grid-column: 2; display: flex; justify-content: space-between; }
.events { padding: 0; list-style: none; font-size: .85rem; }
.events li { display: grid; grid-template-columns: 5.25rem repeat(var(--lanes), 1fr); gap: 0 1rem; padding: .25rem 0; border-top: 1px solid var(--line); }
.events .heads { border: 0; font-weight: 600; }
.at { color: var(--quiet); font-variant-numeric: tabular-nums; }
${[1, 2, 3, 4, 5].map((n) => `.lanes-${n} { --lanes: ${n}; } .lane-${n} { grid-column: ${n + 1}; }`).join('\n')}
.source { position: absolute; clip-path: inset(50%); }`;

const NARROW = `
@media (max-width: 56rem) {
  .measured li { grid-template-columns: 1fr; margin-top: .6rem; }
  .check summary { grid-template-columns: auto 1fr; }
  .result { grid-column: 1 / -1; }
  td { min-width: 0; padding-inline: .6rem; }
  th { padding-inline: .6rem; }
}
@media screen and (max-width: 42rem) {
  body { padding: 1.25rem .9rem; }
  .inventory > div { grid-template-columns: 1fr; padding: .2rem 0; }
  dt { font-size: .85rem; }
  .settings .settings { padding-left: .9rem; }
  .card > summary > .quiet { display: block; }
  table, tbody, tr { display: block; }
  thead { display: none; }
  tr { padding: .6rem 1.1rem; }
  tr + tr { border-top: 1px solid var(--line); }
  td { display: grid; grid-template-columns: 4.5rem 1fr; align-items: baseline; padding: .1rem 0; border: 0; }
  td::before { content: attr(data-label); color: var(--quiet); font-size: .85rem; }
  .chart { grid-template-columns: 5.25rem 1fr; }
  .events li { grid-template-columns: 4.25rem 1fr; }
  .events li > :last-child { grid-column: 2; }
  .events .heads { display: none; }
  .source { position: static; clip-path: none; }
}`;

const PRINT = `
@media print {
  :root { --page: #fff; font-size: 12px; color-scheme: light; }
  body { max-width: none; padding: 0; }
  nav, summary::after { display: none; }
  details::details-content { content-visibility: visible; }
  article, tr, li, .check, .chart, .measured { break-inside: avoid; }
  h2, h3, summary { break-after: avoid; }
}`;

export const STYLE = [COLOURS, PAGE, PARTS, SECTIONS, TIMELINES, NARROW, PRINT, '\n'].join('');
