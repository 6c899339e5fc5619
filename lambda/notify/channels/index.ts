import type { ChannelName } from '../../../core/settings/channels';
import type { Channel } from '../shared/channel';
import { slack } from './slack/message';

/** The compiler names any channel of core/settings/channels.ts that is missing here. */
const SENDERS: { readonly [Name in ChannelName]: Channel<Name> } = { slack };

export const senderOf = (channel: ChannelName): Channel => SENDERS[channel];
