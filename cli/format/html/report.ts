// A report as a page: a summary, what needs attention, and then each family.
import { type Finding, SEVERITIES } from '../../../core/findings/finding';
import { countUndecided, type Report } from '../../../core/findings/report';
import { unique } from '../../../core/util/collections';
import { plural } from '../../../core/util/words';
import { entriesOf } from '../../../core/wording/entry';
import { labelOf, scopeText } from '../../../core/wording/finding';
import { changeRemarks, type Remark, unjudgedRemarks } from '../shared/remarks';
import { noteLines, verdictLine } from '../shared/summary';
import { entryCard, remarkCard } from './cards';
import { churnTable } from './churn';
import { Families, needsAttention } from './families';
import { type Content, expandableList, filters, type Markup, markup, pageSection } from './markup';
import { pageHtml, type Tone } from './page';
import { timelines } from './timelines';

const MAX_CARDS_SHOWN = 15;
const MAX_MINOR_CARDS_SHOWN = 5;

interface ReportSection {
  readonly id: string;
  readonly title: string;
  /** Of what is in it. A section with nothing is left out. */
  readonly count: number;
  readonly content: Content;
}

/** They are most of a scan's findings, and are shown in the timelines only. */
function isPlainDeploy({ rule, severity, changes = [] }: Finding): boolean {
  return (
    rule === 'revision-changed' && severity === 'info' && changes.length > 0 && changes.every(({ stamp }) => stamp)
  );
}

function toneOf(report: Report, changes: readonly Remark[]): Tone {
  const serious = report.findings.filter(needsAttention);
  if (!report.complete || serious.some(({ severity }) => severity === 'critical')) return 'critical';
  if (serious.length + countUndecided(report) > 0) return 'warning';
  return report.findings.length + changes.length > 0 ? 'neutral' : 'clear';
}

function headlineOf(report: Report, changes: readonly Remark[], deployCount: number): string {
  const sentences = [verdictLine(report)];
  if (changes.length > 0) sentences.push(`${plural(changes.length, 'change')} to review.`);
  if (deployCount > 0) sentences.push(`${plural(deployCount, 'plain deploy')}.`);
  return sentences.join(' ');
}

function problemsOf({ complete, findings, unread = [] }: Report): string[] {
  if (complete) return [];
  const failures = findings.filter(({ subject }) => subject.type === 'scope').map(({ title }) => `${title}.`);
  return [...unread, ...failures];
}

function sectionsOf(report: Report, changes: readonly Remark[], families: Families): ReportSection[] {
  const entries = entriesOf(report.findings);
  function findingSection(
    id: string,
    title: string,
    limit: number,
    belongs: (entry: Finding) => boolean,
  ): ReportSection {
    const own = entries.filter(belongs);
    const cards = own.map((entry) => entryCard(entry, (finding) => families.of(finding)?.id));
    return {
      id,
      title,
      count: own.flatMap(({ members }) => members.flat()).length,
      content: expandableList(cards, limit),
    };
  }
  function remarkSection(id: string, title: string, all: readonly Remark[], count: number): ReportSection {
    return { id, title, count, content: expandableList(all.map(remarkCard), MAX_CARDS_SHOWN) };
  }

  const { all } = families;
  const showsScope = unique(all.map(scopeText)).length > 1;
  const churning = all.filter(({ steps }) => steps.some(({ kind }) => kind === 'noop'));
  const isAt = (severity: string) => (entry: Finding) => needsAttention(entry) && entry.severity === severity;
  return [
    findingSection('critical', 'Critical', entries.length, isAt('critical')),
    findingSection('warnings', 'Warnings', MAX_CARDS_SHOWN, isAt('warning')),
    remarkSection('changes', 'Changes to review', changes, changes.length),
    remarkSection('unjudged', 'Not judged', unjudgedRemarks(report), report.unjudged.length),
    findingSection('other', 'Other findings', MAX_MINOR_CARDS_SHOWN, (entry) => !needsAttention(entry)),
    { id: 'families', title: 'Families', count: all.length, content: timelines(all, showsScope) },
    { id: 'churn', title: 'Families with no-ops', count: churning.length, content: churnTable(all, showsScope) },
  ].filter(({ count }) => count > 0);
}

function contents(sections: readonly ReportSection[]): Markup {
  const links = sections.map(
    ({ id, title, count }) => markup`<a href="#${id}" class="to-${id}"><b>${count}</b> ${title}</a>`,
  );
  return markup`<nav aria-label="Contents">${links}</nav>`;
}

export function reportHtml(whole: Report, now: number): string {
  const report = { ...whole, findings: whole.findings.filter((finding) => !isPlainDeploy(finding)) };
  const { findings, comparisons } = report;
  const changes = changeRemarks(whole);
  const sections = sectionsOf(report, changes, new Families(comparisons, findings));
  const labels = unique([...SEVERITIES.toReversed(), ...findings.map(labelOf)]);
  const body = sections.map(({ id, title, content }) => pageSection(id, title, content));
  return pageHtml({
    headline: headlineOf(report, changes, whole.findings.length - findings.length),
    tone: toneOf(report, changes),
    problems: problemsOf(report),
    notes: noteLines(report).filter((note) => !report.unread?.includes(note)),
    content:
      body.length > 0 &&
      markup`${contents(sections)}${filters([...findings, ...comparisons], labels)}<main>${body}</main>`,
    now,
  });
}
