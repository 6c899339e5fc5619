import { parseYaml } from '../../iac/text/yaml';

describe.each(['\n', '\r\n'])('with line ends of %j', (lineEnd) => {
  test.each([
    ['pasted JSON', 'a:\n  b: {\n  "c": [1,\n2]\n  }\n  d: 3\n', { b: { c: [1, 2] }, d: 3 }],
    ['a double-quoted string', 'a:\n  b: "one\n  two"\n  d: 3\n', { b: 'one two', d: 3 }],
    ['a single-quoted string after a tag', "a:\n  - !Sub 'one\n  two'\n", [{ 'Fn::Sub': 'one two' }]],
    ['a block scalar that looks like one', 'a: |\n  b: {\n  "c\n', 'b: {\n"c\n'],
  ])("%s at its key's indent is read", (_, text, a) => {
    expect(parseYaml(text.replaceAll('\n', lineEnd), 'stack.yaml')).toEqual([{ a }]);
  });
});

test.each(['a:\n  b: "one\n  c: 2\n', 'a:\n  b: [1,\n  c: 2\n'])('%j, left open, is still refused', (text) => {
  expect(() => parseYaml(text, 'stack.yaml')).toThrow(/stack\.yaml.*valid YAML/);
});

test('dense YAML is refused before it fills the memory', () => {
  expect(() => parseYaml(`a: [${'1,'.repeat(1_000_001)}]`, 'stack.yaml')).toThrow('limit of 2 million');
});
