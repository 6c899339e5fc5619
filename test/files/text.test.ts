import { encode } from 'iconv-lite';
import { readText } from '../../iac/text/text';
import { useScratch } from '../support/checking';

const scratch = useScratch();

function containerEndingIn(word, variableCount) {
  const environment = Array.from({ length: variableCount }, (_, index) => ({ name: `V${index}`, value: 'plain' }));
  return JSON.stringify({ name: 'app', image: 'app:1', environment, command: [word] });
}

describe.each([
  ['UTF-8', 'utf8', false],
  ['UTF-8 with a mark', 'utf8', true],
  ['UTF-16LE', 'utf16le', false],
  ['UTF-16LE with a mark', 'utf16le', true],
  ['UTF-16BE', 'utf16be', false],
  ['UTF-16BE with a mark', 'utf16be', true],
  ['Windows-1252', 'cp1252', false],
])('%s', (_, encoding, addBOM) => {
  test.each([0, 20_000])('reads right with one letter that is not ASCII after %i variables', async (count) => {
    for (const word of ['cafe', 'café', 'ñ', '5 €', 'Š']) {
      const text = containerEndingIn(word, count);
      const read = await readText(scratch.save('file.json', encode(text, encoding, { addBOM })));
      expect([read.length, read.slice(-100)]).toEqual([text.length, text.slice(-100)]);
    }
  });
});

test('a charset that a value mentions does not decide the encoding', async () => {
  const text = containerEndingIn('<meta charset=windows-1252> é', 0);
  expect(await readText(scratch.save('file.json', text))).toBe(text);
});

test('a binary file is refused', async () => {
  const file = scratch.save('file.json', Buffer.from([0x7f, 0, 1, 0, 0, 0, 2, 3, 4]));
  await expect(readText(file)).rejects.toThrow('not a text file');
});
