// Stands in front of moto's SNS, which is kinder than SNS's guide: there, a message with MessageStructure json carries
// no attributes, so a filter policy on attributes matches nothing.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

function dropAttributesIfStructured(form: URLSearchParams): URLSearchParams {
  if (form.get('MessageStructure') !== 'json') return form;
  return new URLSearchParams([...form].filter(([name]) => !name.startsWith('MessageAttributes.')));
}

export class StrictSns {
  readonly #server = createServer((request, response) => void this.#forward(request, response));

  constructor(private readonly motoUrl: string) {}

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  async start(): Promise<this> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    return this;
  }

  stop(): void {
    this.#server.close().closeAllConnections();
  }

  async #forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const body = dropAttributesIfStructured(new URLSearchParams(await text(request)));
    // moto routes by the signature's scope, and checks nothing else of it.
    const headers = { authorization: request.headers.authorization ?? '' };
    const answer = await fetch(this.motoUrl, { method: 'POST', headers, body });
    response.writeHead(answer.status).end(await answer.text());
  }
}
