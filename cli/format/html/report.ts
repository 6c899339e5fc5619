// A report as a page: what is broken now, what else needs attention, and then each family.
import { type Finding, SEVERITIES } from '../../../core/findings/finding';
import { countUndecided, type Report } from '../../../core/findings/report';
import { unique } from '../../../core/util/collections';
import { plural } from '../../../core/util/words';
import { entriesOf, type Entry } from '../../../core/wording/entry';
import { labelOf, scopeText } from '../../../core/wording/finding';
import { noteLines, verdictLine } from '../shared/summary';
import { entryCard, findingsOf, isBroken, tileOf } from './cards';
import { churnTable, rankByNoops } from './churn';
import { filters, select, type Tile, tiles } from './controls';
import { Families, isPlainDeploy, needsAttention } from './families';
import { type Content, expandableList, markup, pageSection } from './markup';
import { pageHtml, type Tone } from './page';
import { changeCards, type RemarkCards, unjudgedCards } from './remark-cards';
import { timelines } from './timelines';

const MAX_CARDS_SHOWN = 15;
const MAX_MINOR_CARDS_SHOWN = 5;

/** A section of the page, and its tile. */
interface Part extends Tile {
  /** If it is not the tile's title. */
  readonly heading?: string;
  /** Absent if the section would be empty. */
  readonly content?: Content;
}

function toneOf(report: Report, changeCount: number): Tone {
  const serious = report.findings.filter(needsAttention);
  if (!report.complete) return 'incomplete';
  if (serious.some(({ severity }) => severity === 'critical')) return 'critical';
  if (serious.length + countUndecided(report) > 0) return 'warning';
  return report.findings.length + changeCount > 0 ? 'neutral' : 'clear';
}

function headlineOf(report: Report, changeCount: number, deployCount: number): string {
  const outageCount = report.findings.filter(isBroken).length;
  const sentences = [verdictLine(report)];
  if (outageCount > 0) sentences.unshift(`${plural(outageCount, 'outage')} now.`);
  if (changeCount > 0) sentences.push(`${plural(changeCount, 'change')} to review.`);
  if (deployCount > 0) sentences.push(`${plural(deployCount, 'plain deploy')}.`);
  return sentences.join(' ');
}

function problemsOf({ complete, findings, unread = [] }: Report): string[] {
  if (complete) return [];
  const failures = findings.filter(({ subject }) => subject.type === 'scope').map(({ title }) => `${title}.`);
  return [...unread, ...failures];
}

/** A card is in the section of its worst finding, unless it tells of an outage. */
const sectionOf = (entry: Entry): string => (findingsOf(entry).some(isBroken) ? 'broken' : tileOf(entry));

function findingParts(
  { findings }: Report,
  families: Families,
): Record<'broken' | 'critical' | 'warning' | 'other', Part> {
  const entries = entriesOf(findings);
  function part(kind: string, title: string, limit: number, isCounted = (one: Finding) => tileOf(one) === kind): Part {
    const own = entries.filter((entry) => sectionOf(entry) === kind);
    const cards = own.map((entry) => entryCard(entry, (finding) => families.of(finding)?.id));
    const holder = own[0] ?? entries.find((entry) => findingsOf(entry).some(isCounted));
    const content = cards.length > 0 ? expandableList(cards, limit) : undefined;
    return { kind, title, count: findings.filter(isCounted).length, section: holder && sectionOf(holder), content };
  }
  const broken = part('broken', 'Broken now', Infinity, isBroken);
  return {
    broken,
    critical: {
      ...part('critical', 'Critical', Infinity),
      heading: broken.count > 0 ? 'Other critical findings' : undefined,
    },
    warning: part('warning', 'Warnings', MAX_CARDS_SHOWN),
    other: part('other', 'Other findings', MAX_MINOR_CARDS_SHOWN),
  };
}

function partsOf(report: Report, changes: RemarkCards, families: Families): Part[] {
  function part(kind: string, title: string, count: number, content: Content): Part {
    return { kind, title, count, content: count > 0 ? content : undefined };
  }
  const { broken, critical, warning, other } = findingParts(report, families);
  const unjudged = unjudgedCards(report);
  const { all } = families;
  const showsScope = unique(all.map(scopeText)).length > 1;
  const ranked = rankByNoops(families, report.churn);
  return [
    broken,
    critical,
    warning,
    part('review', 'Changes to review', changes.count, expandableList(changes.cards, MAX_CARDS_SHOWN)),
    part('unjudged', 'Not judged', unjudged.count, expandableList(unjudged.cards, MAX_CARDS_SHOWN)),
    other,
    part('families', 'Families compared', all.length, timelines(all, showsScope)),
    part('churn', 'Families with no-ops', ranked.length, churnTable(ranked, showsScope)),
  ];
}

export function reportHtml(whole: Report, now: number): string {
  const report = { ...whole, findings: whole.findings.filter((finding) => !isPlainDeploy(finding)) };
  const { findings, comparisons } = report;
  const changes = changeCards(whole);
  const parts = partsOf(report, changes, new Families(comparisons, whole.findings));
  const sections = parts.flatMap(({ kind, title, heading = title, content }) =>
    content === undefined ? [] : pageSection(kind, heading, content),
  );
  const labels = unique([...SEVERITIES.toReversed(), ...findings.map(labelOf)]);
  const severity = select('severity', 'Severity', new Map(labels.map((label) => [label, label])));
  return pageHtml({
    headline: headlineOf(report, changes.count, whole.findings.length - findings.length),
    tone: toneOf(report, changes.count),
    problems: problemsOf(report),
    notes: noteLines(report).filter((note) => !report.unread?.includes(note)),
    controls: sections.length > 0 && markup`${tiles(parts)}${filters([...findings, ...comparisons], severity)}`,
    content: sections,
    now,
  });
}
