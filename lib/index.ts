export { DriftWatch } from './drift-watch';
export type { DriftWatchProps, Organization, RouteProps, SlackRoute } from './props';
export { DriftWatchStack, type DriftWatchStackProps } from './stack';
