// The style sheet that a page holds inline.

export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --ink: #1c2230; --faint: #596273; --line: #d9dde5;
  --red: #c4262e; --amber: #9a5b00; --blue: #1f62c4; --purple: #8438c4; --green: #1a7340; --teal: #0b7078;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #12151c; --card: #1b202b; --ink: #e5e8ef; --faint: #9aa3b5; --line: #333b4c;
    --red: #ff7b7f; --amber: #f0b04d; --blue: #7cb2ff; --purple: #cb9bff; --green: #62d394; --teal: #5fd0d8;
  }
}
.critical, .incomplete, .rollback, .failure, [data-tile=broken], [data-tile=critical], [data-tile=failures] { --hue: var(--red); }
.warning, .change, .unknown, .unjudged, [data-tile=warning], [data-tile=unjudged] { --hue: var(--amber); }
.info, .deploy, .planned, [data-tile=review] { --hue: var(--blue); }
.noop, .muted, .ignored { --hue: var(--faint); }
.revert { --hue: var(--purple); }
.launcher { --hue: var(--teal); }
.clear, .first { --hue: var(--green); }

* { box-sizing: border-box; }
[hidden] { display: none !important; }
html { scroll-padding-top: calc(var(--filters, 6rem) + .75rem); }
body {
  margin: 0 auto; padding: 1rem 1rem 3rem; max-width: 64rem;
  background: var(--page); color: var(--ink); font: 15px/1.45 system-ui, sans-serif; overflow-wrap: anywhere;
}
h1 { margin: .1rem 0 .4rem; color: var(--hue, var(--ink)); font-size: 1.4rem; line-height: 1.25; }
h2 { margin: 1.5rem 0 .5rem; font-size: 1.1rem; }
h3 { margin: 0; font-size: 1rem; }
p { margin: .2rem 0; }
a { color: var(--blue); }
summary, button { cursor: pointer; }
.faint { color: var(--faint); font-size: 13px; font-weight: normal; }
.facts > span { display: inline-block; }
.facts > span:not(:last-child)::after { content: ' ·'; }
.tag {
  display: inline-block; padding: 0 .55rem; border: 1px solid var(--hue, var(--faint)); border-radius: 1rem;
  color: var(--hue, var(--faint)); font-size: 12px; font-weight: 600; white-space: nowrap;
}

nav { display: flex; flex-wrap: wrap; gap: .4rem; margin: .8rem 0 .3rem; }
nav a, input, select, button {
  padding: .4rem .7rem; border: 1px solid var(--line); border-radius: 6px;
  background: var(--card); color: inherit; font: inherit; text-decoration: none;
}
nav a:not([href]) { --hue: var(--faint); background: none; color: var(--faint); }
nav b { color: var(--hue, var(--ink)); font-size: 1.15rem; }
form {
  position: sticky; top: 0; z-index: 2; display: flex; flex-wrap: wrap; gap: .2rem .6rem; padding: .4rem 0;
  border-bottom: 1px solid var(--line); background: var(--page);
}
form div { flex: 1 1 8rem; min-width: 0; }
form .wide { flex: 3 1 18rem; }
label { display: block; color: var(--faint); font-size: 13px; }
input, select { width: 100%; height: 2.3rem; font-size: 16px; }
.box { display: flex; align-items: center; align-self: end; gap: .4rem; height: 2.3rem; color: inherit; font-size: inherit; }
.box input { width: 1.1rem; margin: 0; }
#notes { margin-top: .4rem; }
[role=alert] summary { font-weight: 600; }
#count { flex: 1 1 100%; font-size: 13px; }
button { margin-top: .4rem; color: var(--blue); }

.card {
  margin: .5rem 0; padding: .6rem .85rem; border: 1px solid var(--line);
  border-left: 4px solid var(--hue, var(--line)); border-radius: 6px; background: var(--card);
}
.card:target, .family:target { outline: 2px solid var(--blue); }
.names { display: flex; flex-wrap: wrap; gap: 0 .8rem; margin: .2rem 0; padding: 0; list-style: none; font-size: 14px; }
.users:has(li:not([hidden]))::before { content: 'Needed by:'; }
dl, .fix, code { font: 13px/1.5 ui-monospace, Menlo, Consolas, monospace; }
dl { display: grid; grid-template-columns: fit-content(50%) 1fr; gap: 0 1.2rem; margin: .4rem 0; }
dt { white-space: pre-wrap; }
dd { margin: 0; }
.fix { margin: .4rem 0 0; padding-top: .4rem; border-top: 1px dashed var(--line); }
.fix div { margin: .15rem 0; padding-left: 5ch; text-indent: -5ch; white-space: pre-wrap; }

.fold > summary { padding: .3rem 0; color: var(--blue); }
.family { padding: .3rem .6rem; border-bottom: 1px solid var(--line); background: var(--card); }
.step { margin-left: .3rem; padding: .2rem 0 .2rem .7rem; border-left: 2px solid var(--hue); }
table { width: 100%; border-collapse: collapse; }
th, td { padding: .3rem .6rem .3rem 0; border-bottom: 1px solid var(--line); text-align: left; overflow-wrap: break-word; }
td:first-child { overflow-wrap: anywhere; }

.lane { display: grid; grid-template-columns: 17rem 1fr; align-items: center; gap: 0 1rem; padding: 0 1.2rem 0 .6rem; border-bottom: 1px solid var(--line); background: var(--card); }
.axis { position: sticky; top: var(--filters, 0); z-index: 1; }
.lane > svg { width: 100%; }
.lane svg { overflow: visible; }
.lane line { stroke: var(--line); }
.lane text { fill: var(--faint); font-size: 12px; text-anchor: middle; }
.mark { fill: var(--hue, var(--faint)); stroke: var(--card); stroke-opacity: .3; }
.mark:hover, .mark:focus { stroke: var(--ink); stroke-opacity: 1; stroke-width: 2; }

@media screen {
  .past-limit { display: none; }
}
@media (max-width: 40rem) {
  html { scroll-padding-top: .5rem; }
  h1 { font-size: 1.15rem; }
  nav a { flex: auto; padding: .3rem .5rem; font-size: 13px; text-align: center; }
  form { position: static; }
  dl { display: block; }
  dt { margin-top: .35rem; font-weight: 600; }
  dd { padding-left: 1rem; }
  .lane { display: block; padding: .2rem 1.2rem 0; }
  .axis { top: 0; }
}
@media print {
  body { max-width: none; background: none; }
  form, .axis { position: static; }
  nav, button { display: none; }
  .card, .step, .lane { break-inside: avoid; }
  details:not(.general)::details-content { content-visibility: visible; }
}
`;
