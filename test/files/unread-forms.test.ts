// Repositories that declare ECS in a form that `check` does not read.
import { join } from 'node:path';
import { definition } from '../support/builders';
import { check, useScratch } from '../support/checking';
import { plan, resourceChange } from '../support/plans';

const scratch = useScratch();
let folderCount = 0;

function folderOf(files) {
  const name = `repository-${folderCount++}`;
  for (const [file, content] of Object.entries(files)) scratch.save(join(name, file), content);
  return name;
}

const command = (files, ...flags) => scratch.command(['check', folderOf(files), ...flags]);

/** The reason for each unjudged file, by its path in the repository. */
async function unjudgedIn(files) {
  const folder = join(scratch.path, folderOf(files));
  const { unjudged } = await check([folder]);
  return Object.fromEntries(unjudged.map(({ file, reason }) => [file.slice(folder.length + 1), reason]));
}

const BUCKET = { Resources: { Logs: { Type: 'AWS::S3::Bucket' } } };
const TASK = { Type: 'AWS::ECS::TaskDefinition', Properties: { ContainerDefinitions: [{ Name: 'a', Image: 'a:1' }] } };
const TEMPLATE = { Resources: { Task: TASK } };
const HCL = 'resource "aws_ecs_task_definition" "web" {\n  family = "web"\n}\n';
const CDK = "import * as ecs from 'aws-cdk-lib/aws-ecs';\nnew ecs.FargateTaskDefinition(this, 'Task');\n";
const EMPTY_PLAN = plan([resourceChange('aws_s3_bucket.logs', ['create'], null, {})]);

test.each([
  ['terragrunt.hcl', 'terraform {\n  source = "git::ssh://example/modules//ecs-service"\n}', 'terragrunt plan'],
  ['copilot/web/manifest.yml', 'name: web\ntype: Load Balanced Web Service\n', 'copilot svc package'],
  ['copilot/job/manifest.yml', 'name: job\ntype: "Scheduled Job"\n', 'copilot job package'],
  [
    'serverless.yml',
    { service: 'web', provider: {}, fargate: {}, resources: '${file(a.js)}', custom: TEMPLATE },
    'serverless package',
  ],
  ['stack.test.ts.snap', `exports[\`a\`] = \`${JSON.stringify(TEMPLATE)}\`;`, 'cdk synth'],
  ['lib/stack.ts', CDK, 'cdk synth'],
  ['app.py', 'from aws_cdk import aws_ecs_patterns as p\np.ApplicationLoadBalancedFargateService(self)', 'cdk synth'],
  ['main.go', 'import "github.com/aws/aws-cdk-go/awscdk/v2/awsecs"\nawsecs.NewEc2Service(stack)', 'cdk synth'],
  ['main.ts', "import { App } from 'cdktf';\nnew EcsTaskDefinition(this, 'a', {});", 'cdktf synth'],
  ['index.ts', "import * as awsx from '@pulumi/awsx';\nnew awsx.ecs.FargateService('a');", 'pulumi preview'],
  ['Pulumi.yaml', 'name: a\nresources:\n  task:\n    type: aws:ecs:TaskDefinition\n', 'pulumi preview'],
  ['task.jsonnet', "{ family: 'web', containerDefinitions: [import 'app.libsonnet'] }", 'jsonnet FILE'],
  ['ecs-service-def.jsonnet', "{\n  launchType: 'FARGATE',\n}", 'ecspresso render service-definition'],
  ['service.json', '{\n"desiredCount": NaN }', 'create-service'],
  ['task.json.tpl', '${jsonencode([{ "name": "web", "portMappings": ports }])}', 'that it produces'],
  ['stack.yaml.j2', 'Resources:\n  {{ name }}:\n    Type: AWS::ECS::TaskDefinition\n', 'that it produces'],
  ['macro.json', { Resources: { 'Fn::Transform': { Name: 'Repeat', Parameters: TEMPLATE } } }, 'that it produces'],
])('%s is named, with how to make it readable', async (file, content, advice) => {
  expect(await unjudgedIn({ [file]: content })).toEqual({ [file]: expect.stringContaining(advice) });
});

test.each([
  ['cluster.tf', 'resource "aws_ecs_cluster" "main" {}\n# resource "aws_ecs_service" "old" {}\n'],
  ['main.tf', 'module "a" {\n  source = "acme/specs/aws"\n}'],
  ['lib/stack.ts', "import * as s3 from 'aws-cdk-lib/aws-s3';\nnew s3.Bucket(this, 'Logs');"],
  ['copilot/web/manifest.yml', 'name: web\ntype: Request-Driven Web Service\n'],
  ['serverless.yml', { service: 'web', resources: BUCKET }],
  ['deploy.yml', "steps:\n  - run: jq '.containerDefinitions[0].image' task.json\n"],
  ['README.md', HCL],
  ['.venv/lib/site-packages/aws_cdk/a.py', 'import aws_cdk\nclass FargateService: pass'],
])('%s, which declares no task, is not named', async (file, content) => {
  expect(await unjudgedIn({ [file]: content })).toEqual({});
});

describe('source whose output was read', () => {
  test('is not named beside its cdktf.out', async () => {
    const program = "import { App } from 'cdktf';\nnew EcsTaskDefinition(this, 'a', {});";
    const stack = { resource: { aws_ecs_task_definition: { a: { family: 'a', container_definitions: '[]' } } } };
    expect(await unjudgedIn({ 'main.ts': program, 'cdktf.out/stacks/a/cdk.tf.json': stack })).toEqual({});
  });

  test('is not named beside its cdk.out, unlike another app', async () => {
    const output = { 'a/cdk.out/A.template.json': TEMPLATE, 'a/cdk.out/tree.json': { tree: TASK } };
    const unjudged = await unjudgedIn({ ...output, 'a/lib/stack.ts': CDK, 'b/lib/stack.ts': CDK });
    expect(Object.keys(unjudged)).toEqual(['b/lib/stack.ts']);
  });
});

describe('the command', () => {
  test.each([
    ['alone', {}],
    ['beside a template with no ECS', { 'bucket.json': BUCKET }],
    ['beside a plan with no ECS', { 'plan.json': EMPTY_PLAN }],
  ])('exits with 2 for such a file %s', async (_, others) => {
    const { status, out, err } = await command({ 'stack.ts': CDK, ...others });
    expect({ status, out }).toEqual({ status: 2, out: '' });
    expect(err).toMatch(/stack\.ts: .*cdk synth/);
  });

  test('exits with 2 for a template that holds only a kind that is not read', async () => {
    const { status, err } = await command({
      'a.json': { Resources: { A: { Type: 'AWS::ECS::ExpressGatewayService' } } },
    });
    expect(status).toBe(2);
    expect(err).toContain('Express Mode');
  });

  test('passes a plan and a template with no ECS', async () => {
    expect(await command({ 'plan.json': EMPTY_PLAN, 'bucket.json': BUCKET })).toMatchObject({ status: 0 });
  });

  test('names it beside what was judged, and fails only with --fail-on-unknown', async () => {
    const files = { 'stack.ts': CDK, 'web.json': definition({}, { family: 'web' }) };
    const { status, out } = await command(files);
    expect(status).toBe(0);
    expect(out).toMatch(/stack\.ts[^]*No findings in what could be judged/);
    expect(await command(files, '--fail-on-unknown')).toMatchObject({ status: 1 });
  });
});
