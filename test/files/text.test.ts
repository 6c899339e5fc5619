import { join } from 'node:path';
import { parseJson } from '../../iac/text/json';
import { readText } from '../../iac/text/text';
import { definition } from '../support/builders';
import { check, useScratch } from '../support/checking';

const scratch = useScratch();
const MARK = '\uFEFF';
const utf16 = (text) => Buffer.from(text, 'utf16le');
const utf32 = (text) => Buffer.from(Uint32Array.from([...text], (letter) => letter.codePointAt(0)).buffer);
const windows1252 = (text) => Buffer.from(text, 'latin1');

function containerEndingIn(word, variableCount) {
  const environment = Array.from({ length: variableCount }, (_, index) => ({ name: `V${index}`, value: 'plain' }));
  return JSON.stringify({ name: 'app', image: 'app:1', environment, command: [word] });
}

describe.each([
  ['UTF-8', (text) => text],
  ['UTF-8 with a mark', (text) => MARK + text],
  ['UTF-16LE with a mark', (text) => utf16(MARK + text)],
  ['UTF-16BE with a mark', (text) => utf16(MARK + text).swap16()],
])('%s', (_, encode) => {
  test.each([0, 20_000])('reads right with one letter that is not ASCII after %i variables', async (count) => {
    for (const word of ['cafe', 'café', 'ñ', '5 €', 'Š', '🚀']) {
      const text = containerEndingIn(word, count);
      const read = await readText(scratch.save('file.json', encode(text)));
      expect(read.slice(-100)).toBe(text.slice(-100));
      expect(read.length).toBe(text.length);
    }
  });
});

test.each([
  ['mentions a charset', '<meta charset=windows-1252> é'],
  ['really holds the replacement character', 'caf\uFFFD'],
])('UTF-8 with a value that %s is read as it is', async (_, word) => {
  const text = containerEndingIn(word, 0);
  expect(await readText(scratch.save('file.json', text))).toBe(text);
});

const UNDECODABLE = [
  ['Windows-1252', windows1252, /:\d+:\d+: not valid UTF-8 or UTF-16.*Windows-1252; save it as UTF-8/],
  ['UTF-8 with one stray byte', (text) => Buffer.concat([Buffer.from(text), Buffer.of(0xa0)]), /not valid UTF-8/],
  [
    'UTF-16 that ends in half a letter',
    (text) => utf16(`${MARK}${text}\n`).subarray(0, -1),
    /not valid UTF-8 or UTF-16/,
  ],
  ['UTF-16LE with no mark', utf16, /UTF-16 with no byte-order mark; save it as UTF-8/],
  ['UTF-16BE with no mark', (text) => utf16(text).swap16(), /UTF-16 with no byte-order mark; save it as UTF-8/],
  ['UTF-32', (text) => utf32(MARK + text), /UTF-32.*; save it as UTF-8/],
];

let folderCount = 0;

/** Checks a folder that holds this file beside a healthy one. */
function checkBeside(name, content) {
  const folder = `folder-${folderCount++}`;
  scratch.save(join(folder, 'healthy.json'), definition());
  scratch.save(join(folder, name), content);
  return check([join(scratch.path, folder)]);
}

describe.each(UNDECODABLE)('%s', (_, encode, message) => {
  test('is refused, with the cause and the fix', async () => {
    const file = scratch.save('file.json', encode(containerEndingIn('café', 0)));
    await expect(readText(file)).rejects.toThrow(message);
  });

  test.each([
    ['web.json', JSON.stringify(definition({ command: ['café'] }))],
    ['saved.txt', JSON.stringify(definition({ command: ['café'] }))],
    ['containers.json', '[{ "name": "app", "image": "app:1", "command": ["café"] }]'],
    ['cut.json', '{ "family": "café", "containerDefinitions": ['],
  ])('makes a folder incomplete as %s', async (name, text) => {
    const report = await checkBeside(name, encode(text));
    expect(report.complete).toBe(false);
    expect(JSON.stringify(report)).toMatch(message);
  });

  test('is still named as a program that declares ECS', async () => {
    const program =
      "// café\nimport * as ecs from 'aws-cdk-lib/aws-ecs';\nnew ecs.FargateTaskDefinition(this, 'Task');";
    const { unjudged } = await checkBeside('stack.ts', encode(program));
    expect(unjudged).toMatchObject([{ reason: expect.stringContaining('a CDK program') }]);
  });

  test('is skipped in a folder if it has nothing to do with ECS', async () => {
    expect(await checkBeside('fr.json', encode('{ "coffee": "café" }'))).toMatchObject({
      complete: true,
      unjudged: [],
    });
  });
});

test('a binary file is refused', async () => {
  const file = scratch.save('file.json', Buffer.from([0x7f, 0, 1, 0, 0, 0, 2, 3, 4]));
  await expect(readText(file)).rejects.toThrow('not a text file');
});

test("a compiled program in a folder is skipped, although it holds ECS's words", async () => {
  const program = Buffer.from('\x7fELF\x02\x01\x01\0\0\0 containerDefinitions \xff', 'latin1');
  expect(await checkBeside('bootstrap', program)).toMatchObject({ complete: true, unjudged: [] });
});

describe('JSON documents that were appended to one file', () => {
  test('are each read, whatever lies between them', () => {
    const text = '{"a":"}{"}{"b":[1,],} // one {\n/* two */ [2]\n"three" // end';
    expect(parseJson(text, 'f')).toEqual([{ a: '}{' }, { b: [1] }, [2], 'three']);
  });

  test.each([
    ['a mistake', '{}\n{"a" 1}', 'f:2:6: not valid JSON (colon expected)'],
    ['a stray bracket', '{}\n{}}', 'f:2:3: not valid JSON (end of file expected)'],
    ['a missing end', '{}\n{"a": [', 'f:2:8: the file is cut off'],
    ['too much nesting', `{}\n${'['.repeat(201)}${']'.repeat(201)}`, 'f:2:201: nested more than 200 levels'],
  ])('are refused for %s, at its place in the file', (_, text, message) => {
    expect(() => parseJson(text, 'f')).toThrow(message);
  });
});
