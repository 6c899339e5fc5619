// One self-contained page. Its policy forbids every request, and every script but its own.
import { createHash } from 'node:crypto';
import { timestamp } from '../../../core/util/time';
import { printable } from '../../../core/util/words';
import { type Content, general, Markup, markup, paragraphs } from './markup';
import { pageScript } from './script';
import { STYLE } from './style';

/** The colour of the headline. Only a page that saw everything, and found nothing, is `clear`. No filter ends `incomplete`. */
export type Tone = 'clear' | 'neutral' | 'warning' | 'critical' | 'incomplete';

export interface HtmlPage {
  readonly headline: string;
  /** The time that it covers, as a sentence for the headline under a filter. */
  readonly period?: string;
  readonly tone: Tone;
  /** Why it is incomplete. */
  readonly problems: readonly string[];
  readonly notes: readonly string[];
  /** The tiles and the filters. */
  readonly controls?: Content;
  readonly content?: Content;
  readonly now: number;
}

const MAX_LINES_SHOWN = 4;

const hashOf = (source: string): string => `'sha256-${createHash('sha256').update(source).digest('base64')}'`;

/** A scan of many scopes has a line for each. */
function foldedLines(lines: readonly string[]): Markup {
  const shown = paragraphs(lines.slice(0, MAX_LINES_SHOWN).map(printable));
  const rest = paragraphs(lines.slice(MAX_LINES_SHOWN).map(printable));
  return markup`${shown}${rest.length > 0 && markup`<details><summary>and ${rest.length} more</summary>${rest}</details>`}`;
}

export function pageHtml({ headline, period, tone, problems, notes, controls, content, now }: HtmlPage): string {
  const script = pageScript();
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src ${hashOf(STYLE)}; script-src ${hashOf(script)}">
<title>drift-watch: ${headline}</title><link rel="icon" href="data:,"><style>${new Markup(STYLE)}</style></head>
<body><header><p class="faint">drift-watch, ${timestamp(new Date(now).toISOString())}</p>
<h1 class="${tone}" data-period="${period}">${headline}</h1>
${problems.length > 0 && markup`<div class="card critical" role="alert">${general('Why it is incomplete', foldedLines(problems))}</div>`}</header>
${controls}
${notes.length > 0 && markup`<div id="notes" class="faint">${general('Notes on the whole page', foldedLines(notes))}</div>`}
<main>${content}</main>
<script>${new Markup(script)}</script></body></html>`.text;
}

/** For a command that has no result. Its output is usually sent to a file, which must not be left empty. */
export function errorHtml(problems: readonly string[], now: number): string {
  const headline = 'INCOMPLETE: nothing could be checked.';
  return pageHtml({ headline, tone: 'incomplete', problems, notes: [], now });
}
