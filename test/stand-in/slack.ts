// A webhook on loopback that refuses what Slack's documentation says that Slack refuses.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { SlackMessage } from '../../lambda/notify/slack/message';

function breaksLimits({ blocks }: SlackMessage): boolean {
  const isWithin = (length: number, most: number): boolean => length >= 1 && length <= most;
  const isValid = (block: SlackMessage['blocks'][number]): boolean =>
    block.type === 'context'
      ? isWithin(block.elements.length, 10) && block.elements.every(({ text }) => isWithin(text.length, 3000))
      : isWithin(block.text.text.length, block.type === 'header' ? 150 : 3000) &&
        (block.type !== 'header' || block.text.type === 'plain_text');
  return blocks.length > 50 || !blocks.every(isValid);
}

type Reply = { readonly status: number; readonly body: string; readonly retryAfter?: number } | 'silence';

export class SlackServer {
  readonly received: { path: string; message: SlackMessage }[] = [];
  /** What to answer before accepting again, in turn. */
  readonly replies: Reply[] = [];
  readonly #server = createServer((request, response) => void this.#handle(request, response));

  url(hook: string): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}/services/${hook}`;
  }

  async start(): Promise<this> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    return this;
  }

  stop(): void {
    this.#server.close().closeAllConnections();
  }

  async #handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [path = '', message] = [request.url, (await json(request)) as SlackMessage];
    const refusal: Reply | undefined = path.includes('revoked')
      ? { status: 404, body: 'no_service' }
      : breaksLimits(message)
        ? { status: 400, body: 'invalid_blocks' }
        : undefined;
    const reply = refusal ?? this.replies.shift() ?? { status: 200, body: 'ok' };
    if (reply === 'silence') return;
    if (reply.status === 200) this.received.push({ path, message });
    response
      .writeHead(reply.status, reply.retryAfter === undefined ? {} : { 'retry-after': reply.retryAfter })
      .end(reply.body);
  }
}
