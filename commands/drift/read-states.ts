// Reads the files that `drift` is given. One bad file does not stop the others.
import { unique } from '../../core/util/collections';
import { readContents } from '../../iac/file';
import { type Contents, joinContents } from '../../iac/model/contents';
import { FileError } from '../../iac/text/file-error';
import { nameOf, readText } from '../../iac/text/text';

const HOW_TO_SAVE = 'save one with  terraform state pull > state.json  or  pulumi stack export > state.json';

function whyNoState(text: string, contents: Contents | undefined): string {
  if (text.trim() === '') return `the file is empty; ${HOW_TO_SAVE}`;
  if (contents) return `this is not a state; check it with  drift-watch check  or ${HOW_TO_SAVE}`;
  if (text.includes('"encrypted_data"')) return 'this state is encrypted; run  tofu show -json > state.json';
  return `this is not a Terraform or Pulumi state; ${HOW_TO_SAVE}`;
}

async function readState(path: string): Promise<Contents> {
  const file = nameOf(path);
  const text = await readText(path);
  // Every state is JSON, perhaps after a comment, so the syntax errors of anything else would only mislead.
  const contents = /^\s*[{/]/.test(text) ? readContents(text, file) : undefined;
  if (!contents?.states?.length) throw new FileError(file, whyNoState(text, contents));
  return contents;
}

export async function readStates(paths: readonly string[]): Promise<{ contents: Contents; errors: FileError[] }> {
  const parts: Contents[] = [];
  const errors: FileError[] = [];
  for (const path of unique(paths)) {
    try {
      parts.push(await readState(path));
    } catch (error) {
      if (!(error instanceof FileError)) throw error;
      errors.push(error);
    }
  }
  return { contents: joinContents(parts), errors };
}
