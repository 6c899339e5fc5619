// The report's style and script, which the page holds inline.

export const STYLE = `
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --ink: #1c2230; --faint: #596273; --line: #d9dde5;
  --critical: #c4262e; --warning: #9a5b00; --info: #1f62c4; --noop: #596273; --revert: #8438c4; }
@media (prefers-color-scheme: dark) { :root { --page: #12151c; --card: #1b202b; --ink: #e5e8ef; --faint: #9aa3b5; --line: #333b4c;
  --critical: #ff7b7f; --warning: #f0b04d; --info: #7cb2ff; --noop: #9aa3b5; --revert: #cb9bff; } }
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { margin: 0 auto; padding: 1.5rem 1rem 3rem; max-width: 62rem; background: var(--page); color: var(--ink); font: 15px/1.45 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 1.45rem; } h2 { margin: 1.6rem 0 .6rem; font-size: 1.1rem; } h3 { margin: 0; font-size: 1rem; }
p { margin: .2rem 0; } a { color: var(--info); }
pre { margin: .45rem 0 0; white-space: pre-wrap; font: 13px/1.5 ui-monospace, Menlo, Consolas, monospace; }
input { width: 100%; margin-top: .8rem; padding: .5rem .7rem; border: 1px solid var(--line); border-radius: 6px; background: var(--card); color: inherit; font: inherit; }
article { margin: .55rem 0; padding: .65rem .9rem; border: 1px solid var(--line); border-left: 4px solid var(--hue, var(--line)); border-radius: 6px; background: var(--card); }
.faint { color: var(--faint); font-size: 13px; font-weight: normal; }
.fix { padding-top: .4rem; border-top: 1px dashed var(--line); }
.tag { display: inline-block; min-width: 4.6rem; margin-right: .5rem; padding: 0 .5rem; border: 1px solid var(--hue); border-radius: 1rem; color: var(--hue); font-size: 12px; font-weight: 600; text-align: center; }
.critical { --hue: var(--critical); } .warning, .change, .unknown { --hue: var(--warning); } .info, .deploy { --hue: var(--info); }
.noop, .muted, .ignored { --hue: var(--noop); } .revert { --hue: var(--revert); }
details { position: relative; margin-left: .35rem; padding: .2rem 0 .2rem 1rem; border-left: 2px solid var(--line); }
details::before { content: ''; position: absolute; top: .6rem; left: -6px; width: 10px; height: 10px; border-radius: 50%; background: var(--hue); }
summary { cursor: pointer; }
table { width: 100%; border-collapse: collapse; } th, td { padding: .3rem .6rem .3rem 0; border-bottom: 1px solid var(--line); text-align: left; }
progress { width: 100%; accent-color: var(--warning); }
`;

export const SCRIPT = `
const filter = document.getElementById('filter');
const items = [...document.querySelectorAll('[data-item]')].map((item) => [item, item.textContent.toLowerCase()]);
filter.hidden = false;
filter.addEventListener('input', () => {
  const words = filter.value.toLowerCase().split(/\\s+/);
  for (const [item, text] of items) item.hidden = !words.every((word) => text.includes(word));
  document.getElementById('nothing').hidden = items.some(([item]) => !item.hidden);
});
`;
