// A webhook on loopback that refuses what Slack is documented or reported to refuse.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { SlackBlock } from '../../lambda/notify/channels/slack/blocks';
import type { SlackMessage } from '../../lambda/notify/channels/slack/message';

type Reply =
  { readonly status: number; readonly body: string; readonly retryAfter?: number; readonly stalls?: true } | 'silence';

const hasLength = ({ length }: { length: number }, max: number): boolean => length >= 1 && length <= max;

function isValidBlock(block: SlackBlock): boolean {
  switch (block.type) {
    case 'header':
      return (block.text.type as string) === 'plain_text' && hasLength(block.text.text, 150);
    case 'section':
      return hasLength(block.text?.text ?? '', 3000);
    case 'context':
      return (
        hasLength(block.elements, 10) &&
        block.elements.every((element) => element.type === 'image' || hasLength(element.text, 3000))
      );
  }
}

function refusalOf(path: string, { blocks = [] }: SlackMessage): Reply | undefined {
  if (path.includes('revoked')) return { status: 404, body: 'no_service' };
  if (blocks.length > 50 || !blocks.every(isValidBlock)) return { status: 400, body: 'invalid_blocks' };
  if (JSON.stringify(blocks).length > 13_200) return { status: 400, body: 'msg_blocks_too_long' };
  return undefined;
}

export class SlackServer {
  readonly received: { path: string; message: SlackMessage }[] = [];
  /** What to answer before accepting again, in turn. */
  readonly replies: Reply[] = [];
  readonly #server = createServer((request, response) => void this.#handle(request, response));

  url(hook: string): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}/services/${hook}`;
  }

  /** What `postAll` needs to reach it. */
  posting(hook = 'hook') {
    return { channel: 'slack', route: {}, secret: this.url(hook) };
  }

  async start(): Promise<this> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    return this;
  }

  stop(): void {
    this.#server.close().closeAllConnections();
  }

  async #handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = request.url ?? '';
    const message = (await json(request)) as SlackMessage;
    const reply = refusalOf(path, message) ?? this.replies.shift() ?? { status: 200, body: 'ok' };
    if (reply === 'silence') return;
    if (reply.status === 200) this.received.push({ path, message });
    if (reply.retryAfter !== undefined) response.setHeader('retry-after', reply.retryAfter);
    response.writeHead(reply.status);
    if (reply.stalls) response.write(reply.body);
    else response.end(reply.body);
  }
}
