// Finds the block that declares an address.
import { moduleSteps } from '../shared/address';
import type { Module } from './modules';
import type { Block } from './syntax';

/** The `module` block in the user's own files that leads into a downloaded module. */
export interface DownloadedBy {
  readonly block: Block;
  readonly name: string;
}

export type Declaration =
  | { readonly state: 'found'; readonly block: Block; readonly downloadedBy?: DownloadedBy }
  /** It is in, or may be in, something that was not read. `caller` is the nearest block of the user's own. */
  | { readonly state: 'unread'; readonly note?: string; readonly caller?: Block }
  | { readonly state: 'missing' };

function notIn({ jsonFiles: [jsonFile] }: Module, caller: Block | undefined): Declaration {
  if (jsonFile === undefined) return { state: 'missing' };
  return { state: 'unread', note: `${jsonFile} was not read: --source reads only Terraform's native syntax.`, caller };
}

export function declarationOf(address: string, root: Module): Declaration {
  let module = root;
  let rest = address;
  let ownCall: DownloadedBy | undefined;
  for (const { text, name } of moduleSteps(address)) {
    const block = module.blocks.get(`module.${name}`);
    const child = module.children.get(name);
    if (!block) return notIn(module, ownCall?.block);
    if (!module.isDownloaded) ownCall = { block, name: `module.${name}` };
    if (!child) return { state: 'unread', caller: ownCall?.block };
    module = child;
    rest = rest.slice(text.length + 1);
  }
  const block = module.blocks.get(rest.replace(/\[.*/s, ''));
  if (!block) return notIn(module, ownCall?.block);
  return { state: 'found', block, downloadedBy: module.isDownloaded ? ownCall : undefined };
}
