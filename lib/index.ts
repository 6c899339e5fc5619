export { DriftWatch } from './drift-watch';
export type { DriftWatchProps, SlackRoute } from './props';
export { DriftWatchStack, type DriftWatchStackProps } from './stack';
