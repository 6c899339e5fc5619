import { join } from 'node:path';
import { reportHtml } from '../../cli/format/html/report';
import { reportMarkdown } from '../../cli/format/markdown';
import { reportText } from '../../cli/format/text';
import { toJsonText } from '../../cli/shared/output';
import { definition, NOISE, pipe } from '../support/builders';
import { check, useScratch } from '../support/checking';
import { distinctCriticals, fleet, oddOne } from '../support/findings';

const scratch = useScratch();
const HOSTILE = '<script>alert(1)</script><img src=x> @team [a](b) ``` \u001b[2J\u009b\u202e\n# x';

const revisions = (family, ...containers) =>
  containers.map((container, index) => ({ ...definition(container), family, revision: index + 1 }));
const hostile = { environment: [{ name: HOSTILE, value: 'x' }] };
const saved = [
  ...revisions('web', {}, hostile),
  ...revisions('api', {}, NOISE, {}),
  pipe('web', { Name: 'app', Memory: 0 }, { Name: HOSTILE }),
];
let report;
beforeAll(async () => {
  report = await check([scratch.save('saved.json', saved)]);
});

test('no format lets a control character through', () => {
  const outputs = [
    reportText(report, { colour: false, now: 0 }),
    reportMarkdown(report),
    reportHtml(report, 0),
    toJsonText(report),
  ];
  for (const output of outputs) expect(output.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
  expect(JSON.parse(toJsonText(report))).toEqual(JSON.parse(JSON.stringify(report)));
});

test("in Markdown, users' text appears only inside code", () => {
  const markdown = reportMarkdown(report);
  const outsideCode = markdown
    .replace(/^(`{3,})text\n[^]*?\n\1$/gm, '')
    .replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, '');
  expect(markdown).toContain('<script>');
  expect(outsideCode).not.toMatch(/[<@`]|\[a\]|^# x/m);
});

test("a launcher's finding gives its address in the plan", async () => {
  const planned = await check([join(__dirname, '../cases/plans/zero-pipe-a.json')]);
  for (const output of [
    reportText(planned, { colour: false, now: 0 }),
    reportMarkdown(planned),
    reportHtml(planned, 0),
  ]) {
    expect(output).toContain('zero-pipe-a.json: aws_pipes_pipe.jobs');
  }
});

test('Markdown fits a pull-request comment, and counts what it leaves out', () => {
  const markdown = reportMarkdown({ ...report, findings: distinctCriticals(1000) });
  expect(markdown.length).toBeLessThan(65_536);
  expect(markdown.match(/^### /gm).length + Number(/And (\d+) more/.exec(markdown)[1])).toBe(1000);
});

test('every format shows the odd one first, and the rest once with their names', () => {
  const many = { ...report, comparisons: [], findings: [...fleet(59), oddOne()] };
  // The page also holds a hidden card for each family, which only a filter shows.
  const page = reportHtml(many, 0).replace(/<article [^>]* hidden>[^]*?<\/article>/g, '');
  for (const output of [reportText(many, { colour: false, now: 0 }), reportMarkdown(many), page]) {
    expect(output).toMatch(/role\/Admin[^]*59 families changed in the same way[^]*shop-58:60/);
    expect(output.match(/memoryReservation/g)).toHaveLength(2);
  }
});
