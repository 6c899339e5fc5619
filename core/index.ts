export type { Alert, AlertFinding } from './alert';
export { canonicalize } from './definition/canonical';
export { type Change, type Diff, diffDefinitions, type DiffOptions, type Ignored } from './definition/diff';
export type { Affected, Finding, RuleId, Severity } from './finding';
export type { History, HistoryEntry } from './history';
export type { Comparison, Report } from './report';
export { parseSettings, type Settings } from './settings';
