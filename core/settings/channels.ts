// The channels that alerts can go to, and their routes. How each words an alert is in lambda/notify/channels.
import type * as z from 'zod/mini';
import type { RouteFilter } from './settings';
import { matching, setting } from './values';

interface ChannelSettings {
  readonly title: string;
  /** What a route's secret holds. */
  readonly secretHolds: string;
  /** The settings that only this channel's routes have, each made with `setting`. */
  readonly ownKeys: Readonly<Record<string, z.ZodMiniOptional>>;
}

const mention = setting(
  matching(
    /^(<(!subteam\^[A-Z\d]+|@[UW][A-Z\d]+|!here|!channel)>( (?=<)|$)){1,10}$/,
    'a mention by id, such as <!subteam^S0123456789> for a group, <@U0123456789> for a person, <!here> or <!channel>, or up to 10 with spaces between',
  ),
  'Who is mentioned in an alert with a critical finding, such as <!subteam^S0123456789>. Default: nobody.',
);

export const PAGERDUTY_URL = 'https://events.pagerduty.com';

const url = setting(
  matching(
    /^(https:\/\/[a-z\d][a-z\d.-]*|http:\/\/127\.0\.0\.1)(:\d{1,5})?\/?$/,
    'an https address with no path, such as https://events.eu.pagerduty.com',
  ),
  `The address of PagerDuty's Events API. Default: ${PAGERDUTY_URL}.`,
);

/** Each key is a setting and a prop, and is part of the logical ids of its routes' queues. */
export const CHANNELS = {
  slack: { title: 'Slack', secretHolds: 'the webhook URL', ownKeys: { mention } },
  teams: { title: 'Teams', secretHolds: 'the webhook URL', ownKeys: {} },
  pagerDuty: { title: 'PagerDuty', secretHolds: 'the routing key', ownKeys: { url } },
} as const satisfies Record<string, ChannelSettings>;

export type ChannelName = keyof typeof CHANNELS;

const CHANNEL_NAMES = Object.keys(CHANNELS) as ChannelName[];

type OwnKeys<Name extends ChannelName> = (typeof CHANNELS)[Name]['ownKeys'];
export type OwnSettings<Name extends ChannelName> = { [Key in keyof OwnKeys<Name>]?: z.infer<OwnKeys<Name>[Key]> };

/** A route, without its secret. */
export type Route<Name extends ChannelName = ChannelName> = RouteFilter & OwnSettings<Name>;

/** The part of the settings, or of the props, that lists the routes. */
export type RouteLists<Item = RouteFilter> = Readonly<Partial<Record<ChannelName, readonly Item[]>>>;

export interface ListedRoute<Item = RouteFilter> {
  readonly channel: ChannelName;
  readonly name: string;
  /** How its function finds it in the settings. It stays the same for as long as the route's queue does. */
  readonly id: string;
  /** How people are told of it, such as `Slack route ops`. */
  readonly label: string;
  readonly route: Item;
}

/** The name of a channel's only route, unless it is given another. */
const DEFAULT_NAME = '0';

/** The routes of every channel, in one order for the construct and its functions. */
export function allRoutes<Item extends { readonly name?: string }>(lists: RouteLists<Item>): ListedRoute<Item>[] {
  return CHANNEL_NAMES.flatMap((channel) =>
    (lists[channel] ?? []).map((route) => {
      const { name = DEFAULT_NAME } = route;
      return { channel, name, id: `${channel}/${name}`, label: `${CHANNELS[channel].title} route ${name}`, route };
    }),
  );
}

/** An object with a key for each channel. */
export function byChannel<T>(valueOf: (channel: ChannelName) => T): Record<ChannelName, T> {
  return Object.fromEntries(CHANNEL_NAMES.map((channel) => [channel, valueOf(channel)])) as Record<ChannelName, T>;
}

/** `"slack"`, or `"slack" or "teams"`, for a message that says what to set. */
export const CHANNEL_SETTINGS = CHANNEL_NAMES.map((channel) => `"${channel}"`).join(' or ');
