// Reads a file that was found in a folder, where most have nothing to do with ECS.
import { basename } from 'node:path';
import { readContents, type ReadContext } from './file';
import { type Contents, holdsEcs } from './model/contents';
import { readTemplateFile } from './templates';
import { FileError } from './text/file-error';
import { readText, UndecodableFile } from './text/text';
import { mayBeUnreadForm, type UnreadFile, unreadFormOf } from './unread-files';

const DATA_FILE = /\.(jsonc?|ya?ml|tfstate|template)$/i;

/** Such as `web.json.tpl`, `web.tftpl` and `web.yml.j2`. */
const TEXT_TEMPLATE =
  /\.(tpl|tftpl|tmpl|gotmpl|j2|jinja2?|erb|ejs|hbs|mustache|liquid|envsubst)$|\.(json|ya?ml)[._-](in|dist|tmp|templ|template)$/i;

const MAYBE_DATA_FILE = /\.(txt|out)$|^[^.]+$/i;

const SIGN_OF_ECS =
  /container_?definitions|"taskDefinition|"Ecs(Task)?Parameters"|"terraform_version"|urn:pulumi:|:ecs:runTask|AWS::(ECS|Pipes)::|"(portMappings|essential|logConfiguration|schedulingStrategy|awsvpcConfiguration)"/i;

/** For a file that was cut off before any other sign. */
const RELATED_NAME = /(task|container)[-_.]?def|service[-_.]?def(inition)?\b|(^|[-_.])(tf)?plan[-_.]|\.tfstate$/i;

export const hasRelatedName = (name: string): boolean => DATA_FILE.test(name) && RELATED_NAME.test(name);

/** A program starts with control characters, and may well hold ECS's words, as any that has the SDK in it does. */
const START_OF_PROGRAM = /^.{0,7}[^\P{Cc}\s\0]/su;

/** In any encoding, what is ASCII is still legible. */
const asciiOf = ({ garbledText }: UndecodableFile): string => garbledText.replace(/[^\t\r\n -~]/g, '');

function readsAsEcs(text: string, path: string): boolean {
  try {
    const contents = readContents(text, path);
    return contents !== undefined && holdsEcs(contents);
  } catch (error) {
    if (error instanceof FileError) return false;
    throw error;
  }
}

/** In a folder, a broken file is an error only if it may be about ECS: a Helm chart's template is not. */
function mayBeRelated(path: string, text: string | undefined, error: FileError): boolean {
  const name = basename(path);
  const isDataFile = DATA_FILE.test(name);
  if (hasRelatedName(name)) return true;
  // Nobody knows what is in a file that is too large, or that may not be read.
  if (text === undefined) return isDataFile;
  if (!(error instanceof UndecodableFile)) return isDataFile && SIGN_OF_ECS.test(text);

  const mayBeData = isDataFile || (MAYBE_DATA_FILE.test(name) && !START_OF_PROGRAM.test(error.garbledText));
  return mayBeData && (SIGN_OF_ECS.test(text) || readsAsEcs(text, path));
}

export async function readIfRelated(path: string, context: ReadContext): Promise<Contents | UnreadFile | undefined> {
  const name = basename(path);
  const mayBeData = DATA_FILE.test(name) || MAYBE_DATA_FILE.test(name);
  const isTemplate = TEXT_TEMPLATE.test(name);
  if (!mayBeData && !isTemplate && !mayBeUnreadForm(name)) return undefined;
  let text: string | undefined;
  try {
    text = await readText(path);
    let contents = isTemplate ? readTemplateFile(text, path) : undefined;
    if (mayBeData) contents ??= readContents(text, path, context);
    // A macro or an inline stack may hold all of a template's ECS.
    const hidesEcs = contents && !holdsEcs(contents) && contents.unread.length > 0 && unreadFormOf(name, text);
    if (contents && !hidesEcs) return contents;
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    if (error instanceof UndecodableFile) text = asciiOf(error);
    if (mayBeRelated(path, text, error)) throw error;
  }
  const form = unreadFormOf(name, text ?? '');
  return form && { file: path, form };
}
