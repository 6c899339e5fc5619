import type { Rule } from '../engine/rule';

/** No snapshot shows it. The on-demand function sends it, regardless of the settings and of every route's filter. */
export const muteAdded: Rule<'mute-added'> = {
  id: 'mute-added',
  kind: 'event',
  severity: 'warning',
  meaning:
    'Someone muted findings with drift-watch mute, which needs no deploy. This alert goes to every channel before the mute takes effect. No mute or other setting can suppress it.',
  why: 'A mute hides alerts from everyone, and this one did not go through the review that a deploy gets.',
  howToFix: 'Nothing, if it was intended. Otherwise end the mute with drift-watch unmute.',
  check: () => [],
};
