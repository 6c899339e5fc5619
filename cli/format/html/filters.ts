// The controls at the top of a page. They stay hidden unless the page's script runs.
import type { NamedScope } from '../../../core/util/arn';
import { printable } from '../../../core/util/words';
import { type Content, type Markup, markup } from './markup';

function select(name: string, label: string, options: ReadonlyMap<string, string>): Markup {
  const choices = [...options].map(([value, text]) => markup`<option value="${value}">${text}</option>`);
  return markup`<div><label for="${name}">${label}</label><select id="${name}"><option value="">all</option>${choices}</select></div>`;
}

function accountSelect(scopes: readonly Partial<NamedScope>[]): Content {
  const labels = new Map<string, string>();
  for (const { account, accountName } of scopes) {
    if (account === undefined) continue;
    labels.set(account, accountName === undefined ? account : printable(`${accountName} (${account})`));
  }
  const sorted = [...labels].sort(([, a], [, b]) => a.localeCompare(b, 'en'));
  return labels.size > 0 && select('account', 'Account', new Map(sorted));
}

export function filters(scopes: readonly Partial<NamedScope>[], severities: readonly string[] = []): Markup {
  const severityOptions = new Map(severities.map((severity) => [severity, severity]));
  return markup`<form id="filters" role="search" autocomplete="off" hidden>
<div class="wide"><label for="family">Family</label><input id="family" type="search" autocapitalize="none" spellcheck="false" placeholder="a prefix, a glob, or web:42"></div>
${severities.length > 0 && select('severity', 'Severity', severityOptions)}${accountSelect(scopes)}
<p id="count" role="status"></p></form>`;
}
