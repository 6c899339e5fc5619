import { UNKNOWN } from '../../core/util/unknown';
import { expressionValue } from '../../iac/terraform/hcl/interpreter';
import { parseHcl } from '../../iac/terraform/hcl/parser';
import { Unknown, valueToJson } from '../../iac/terraform/hcl/value';
import { variableValue } from '../../iac/terraform/source/instance';

/** Every reference, such as `var.later`, is known only after apply. */
async function valueOf(expression) {
  const [block] = await parseHcl(`locals {\n  it = ${expression}\n}\n`, 'main.tf');
  return expressionValue(block.attributes.get('it').expression, { names: new Map(), member: () => new Unknown() });
}

test.each([
  ['1 + 2 * 3 - -1', 8],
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
])('%s is %j', async (expression, expected) => {
  expect(valueToJson(await valueOf(expression))).toEqual(expected);
});

test.each([
  'var.later ? 1 : 2',
  'try(var.later.memory, 0)',
  'lookup(var.later, "memory", 0)',
  'merge({ memory = 0 }, var.later)',
  '[for item in [1] : item if var.later]',
  'length(flatten([var.later]))',
  'try(templatefile("a.json", {}), 0)',
  'sensitive("secret")',
])('%s is not guessed', async (expression) => {
  expect(valueToJson(await valueOf(expression))).toBe(UNKNOWN);
});

test('what is known beside an unknown value stays known', async () => {
  expect(valueToJson(await valueOf('try([{ arn = var.later, name = "app" }][0], {})'))).toEqual({
    arn: UNKNOWN,
    name: 'app',
  });
});

test("a variable's type fills in optional attributes, and drops those that it lacks", async () => {
  const type = 'object({ name = string, cpu = optional(number, 256), memory = optional(number) })';
  const [variable] = await parseHcl(`variable "it" {\n  type = ${type}\n}\n`, 'main.tf');
  const given = await valueOf('{ name = 1, other = true }');
  expect(valueToJson(variableValue(variable, given))).toEqual({ name: '1', cpu: 256, memory: null });
});
