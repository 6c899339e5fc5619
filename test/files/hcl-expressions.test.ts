import { mapTexts } from '../../core/util/json';
import { shownText } from '../../core/util/unknown';
import { Budget } from '../../iac/terraform/hcl/budget';
import { emptyScope, expressionValue } from '../../iac/terraform/hcl/interpreter';
import { valueToJson } from '../../iac/terraform/hcl/json';
import { loadParser, parseHcl } from '../../iac/terraform/hcl/parser';
import { Unknown } from '../../iac/terraform/hcl/value';
import { variableValue } from '../../iac/terraform/source/variables';

beforeAll(loadParser);

/** Every reference, such as `var.later`, is known only after apply. */
function valueOf(expression) {
  const { attributes } = parseHcl(`it = ${expression}\n`, 'main.tf');
  const scope = { ...emptyScope(new Budget()), member: (...names) => new Unknown(names) };
  return expressionValue(attributes.get('it').expression, scope);
}

const shown = (expression) =>
  mapTexts(valueToJson(valueOf(expression)), (text) => shownText(text).replaceAll('(unknown)', '?'));

test.each([
  ['1 + 2 * 3 - -1', 8],
  ['[1e12, 25E-1, 2e+2 * 1.5e1]', [1e12, 2.5, 3000]],
  ['"é 1e3 ${1e3} ${"1e3"}"', 'é 1e3 1000 1e3'],
  ['true ? 1 : false ? 2 : 3', 1],
  ['!(1 > 2) && "a" != "b"', true],
  ['"a ${1 + 1} \\"b\\" $${c}"', 'a 2 "b" ${c}'],
  ['[for key, size in { b = 2, a = 1, c = 0 } : "${key}${size}" if size > 0]', ['a1', 'b2']],
  ['{ for name in toset(["b", "a", "b"]) : name => upper(name) }', { a: 'A', b: 'B' }],
  ['[{ a = 1 }, { a = 2 }][*].a', [1, 2]],
  ['merge([{ a = 1, b = 1 }, null, { b = 2 }]...)', { a: 1, b: 2 }],
  ['flatten([[1], [[2]], 3])', [1, 2, 3]],
  ['try({ a = 1 }.memory, null)', null],
  ['can([1][1])', false],
  ['lookup({ a = null }, "a", 1)', null],
  ['coalesce(null, "", "a")', 'a'],
  ['join("-", compact(concat(["a", ""], ["b"])))', 'a-b'],
  ['jsondecode(jsonencode({ a = [1] })).a[0]', 1],
  ['jsonencode({ b = "<a>", a = null })', '{"a":null,"b":"\\u003ca\\u003e"}'],
  ['{ for word in ["a", "bb", "c"] : length(word) => word... }', { 1: ['a', 'c'], 2: ['bb'] }],
  ['<<-END\n    a \\n ${1}\n\n      b $${c}\n    END', 'a \\n 1\n\n  b ${c}\n'],
  ['<<END\n%{ for i, n in ["a", "b"] ~}\n${n}%{ if i == 0 },%{ else }.%{ endif }\n%{ endfor ~}\nEND', 'a,\nb.\n'],
  ['"a  ${~ "b" ~}  c%{ if true }${1}%{ endif }"', 'abc1'],
  ['"é 😀 ${"ü"} 😀"', 'é 😀 ü 😀'],
  ['format("%s-%d %% %[1]q", "a", 2)', 'a-2 % "a"'],
  ['formatlist("%s=%s", ["a", "b"], "c")', ['a=c', 'b=c']],
  [String.raw`replace("{\"a\":\"12\"}", "/\"([0-9]+)\"/", "$1")`, '{"a":12}'],
  ['replace("a.b.c", ".", "$1")', 'a$1b$1c'],
  ['[regex("[a-z]+", "1ab"), regex("(a)(b)", "ab"), regex("(?P<x>b)", "ab")]', ['ab', ['a', 'b'], { x: 'b' }]],
  ['[can(regex("x", "a")), length(regexall("a", "aba"))]', [false, 2]],
  ['[substr("abcde", 1, 2), substr("abcde", -2, -1), trim("?a!", "!?"), trimspace(" a ")]', ['bc', 'de', 'a', 'a']],
  ['[trimprefix("ab", "a"), trimsuffix("ab", "b"), chomp("a\\n"), title("a b")]', ['b', 'a', 'a', 'A B']],
  [
    '[split(",", "a,b"), slice([1, 2, 3], 1, 3), reverse([1, 2]), sort(["b", "a"])]',
    [
      ['a', 'b'],
      [2, 3],
      [2, 1],
      ['a', 'b'],
    ],
  ],
  ['[max(1, 3), min([2, 1]...), ceil(1.5), floor(1.5), sum([1, 2]), index(["a", "b"], "b")]', [3, 1, 2, 1, 3, 1]],
  ['[range(2), range(1, 6, 2), distinct([1, 1, 2]), coalescelist([], [1])]', [[0, 1], [1, 3, 5], [1, 2], [1]]],
  [
    '[setproduct(["a"], [1, 2]), setsubtract(["a", "b"], ["a"]), setunion(["b"], ["a"])]',
    [
      [
        ['a', 1],
        ['a', 2],
      ],
      ['b'],
      ['a', 'b'],
    ],
  ],
  ['[zipmap(["a"], [1]), alltrue([]), anytrue([false, true]), tostring(null)]', [{ a: 1 }, true, true, null]],
  ['[yamldecode("a: [1, b]"), base64decode(base64encode("é")), basename("a/b.c")]', [{ a: [1, 'b'] }, 'é', 'b.c']],
])('%s is %j', (expression, expected) => {
  expect(valueToJson(valueOf(expression))).toEqual(expected);
});

test.each([
  'var.later ? 1 : 2',
  'try(var.later.memory, 0)',
  'lookup(var.later, "memory", 0)',
  'merge({ memory = 0 }, var.later)',
  'length([for item in [1] : item if var.later])',
  'keys({ for key, value in { a = var.later } : key => value if value != null })',
  'concat(var.later, [1])[0]',
  'contains(concat([1], var.later), 2)',
  'replace("${var.later}:1", "/.*:/", "")',
  'try(merge({}, var.later ? { a = 1 } : {}).a, 2)',
  'join("-", compact(["a", var.later]))',
  'format("%05d", 1)',
  'regex("(?i)a", "A")',
  'length(flatten([var.later]))',
  'try(templatefile("a.json", {}), 0)',
  'sensitive("secret")',
])('%s is not guessed', (expression) => {
  expect(shown(expression)).toBe('?');
});

test.each([
  ['try([{ arn = var.later, name = "app" }][0], {})', { arn: '?', name: 'app' }],
  ['"${var.url}:${1 + 1}"', '?:2'],
  ['format("%s/%s", var.url, "web")', '?/web'],
  ['concat(["a"], var.more, ["b"])', ['a', '?', 'b']],
  ['[for name in concat(["a"], var.more) : upper(name)]', ['A', '?']],
  ['{ for k, v in { a = "${var.url}:1", b = null, c = var.c } : k => v if v != null }', { a: '?:1', c: '?' }],
  ['var.on ? { a = 1, b = 1 } : { a = 1, b = 2, c = 3 }', { a: 1, b: '?', c: '?' }],
  ['var.on ? [{ name = "a", cpu = 1 }, { name = "b" }] : [{ name = "a", cpu = 2 }]', [{ name: 'a', cpu: '?' }, '?']],
  ['{ a = { cpu = 1, memory = 1 }, b = { cpu = 1, memory = 2 } }[var.stage]', { cpu: 1, memory: '?' }],
  ['{ a = 1, b = [][0] }', { a: 1, b: '?' }],
  ['jsondecode("[${jsonencode({ a = "\\"${var.a}", b = var.b })}, ${var.more}]")', [{ a: '"?', b: '?' }, '?']],
  ['jsondecode("[${join(",", concat([jsonencode({ a = 1 })], var.more))}]")', [{ a: 1 }, '?']],
  [String.raw`jsondecode("{\"a\": 1 %{ if var.on }, \"b\": 2 %{ endif }}")`, { a: 1, b: '?' }],
  ['jsondecode("[1 %{ for n in var.more }, ${n} %{ endfor }]")', [1, '?']],
  ['jsondecode(var.on ? jsonencode([1, 2]) : jsonencode([1]))', [1, '?']],
  ['jsondecode(jsonencode({ a = var.on ? "x" : "y", b = 1 }))', { a: '?', b: 1 }],
  [String.raw`jsondecode(replace(jsonencode({ a = "1", b = var.b }), "/\"([0-9]+)\"/", "$1"))`, { a: 1, b: '?' }],
  ['yamldecode("a: ${var.url}/b\\nc: 1")', { a: '?/b', c: 1 }],
])('%s keeps what is known', (expression, expected) => {
  expect(shown(expression)).toEqual(expected);
});

test.each([
  ['lower(var.a)', 'lower(var.b)'],
  ['var.on ? 1 : 2', 'var.on ? 1 : 3'],
  ['var.on ? 1 : 2', 'var.off ? 1 : 2'],
  ['var.on ? [1] : []', 'var.on ? [2] : []'],
  ['[for n in var.names : { a = n, b = 1 }]', '[for n in var.names : { a = n, b = 2 }]'],
  ['{ for n in var.names : n => 1 }', '{ for n in var.names : n => 2 }'],
  ['merge({ a = 1 }, var.more)', 'merge({ a = 2 }, var.more)'],
  ['sensitive("a")', 'sensitive("b")'],
])('%s is unchanged beside itself, and not beside %s', (expression, edited) => {
  expect(valueToJson(valueOf(expression))).toEqual(valueToJson(valueOf(expression)));
  expect(valueToJson(valueOf(expression))).not.toEqual(valueToJson(valueOf(edited)));
});

test('a regular expression that would backtrack without end has its result', () => {
  expect(valueOf(`length(regexall("(a+)+$", "${'a'.repeat(60)}b"))`)).toBe(0);
});

test("a variable's type fills in optional attributes, and drops those that it lacks", () => {
  const type = 'object({ name = string, cpu = optional(number, 256), memory = optional(number) })';
  const [variable] = parseHcl(`variable "it" {\n  type = ${type}\n}\n`, 'main.tf').blocks;
  const given = valueOf('{ name = 1, other = true }');
  expect(valueToJson(variableValue(variable, given, new Budget()))).toEqual({ name: '1', cpu: 256, memory: null });
});
