// `doctor` as text: a line for each check, the failed ones first.
import { createColors } from 'picocolors';
import type { Diagnosis, DoctorCheck } from '../../core/contract/answers';
import { plural, printable } from '../../core/util/words';
import { version } from '../../package.json';
import type { Terminal } from './text';

const LABEL_WIDTH = 8;

function checkLines({ name, ok, remark, detail, fix }: DoctorCheck, { colour }: Terminal): string[] {
  const { bold, red, yellow, green } = createColors(colour);
  let label = green('ok'.padEnd(LABEL_WIDTH));
  if (remark) label = yellow('note'.padEnd(LABEL_WIDTH));
  if (!ok) label = bold(red('FAILED'.padEnd(LABEL_WIDTH)));
  const line = `${label}${bold(printable(name))}: ${printable(detail)}`;
  return fix === '' ? [line] : [line, `${' '.repeat(LABEL_WIDTH)}${ok ? 'Next' : 'Fix'}: ${printable(fix)}`];
}

export function diagnosisText({ checks }: Diagnosis, terminal: Terminal): string {
  const failed = checks.filter(({ ok }) => !ok);
  const remarks = checks.filter(({ ok, remark }) => ok && remark);
  const passed = checks.filter(({ ok, remark }) => ok && !remark);
  const lines = [...failed, ...remarks, ...passed].flatMap((check) => checkLines(check, terminal));
  const verdict =
    failed.length > 0 ? `${failed.length} of ${plural(checks.length, 'check')} failed.` : 'No check failed.';
  return [...lines, '', `${verdict} (drift-watch ${version})`].join('\n');
}
