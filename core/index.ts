export type { Alert, AlertFinding } from './findings/alert';
export { canonicalize } from './definition/canonical';
export { type Change, type Diff, diffDefinitions, type DiffOptions, type Ignored } from './definition/diff';
export type { Affected, Finding, Severity } from './findings/finding';
export type { RuleId } from './rules';
export type { History, HistoryEntry } from './revision/history';
export type { Comparison, Report } from './findings/report';
export { parseSettings, type Settings } from './settings/settings';
