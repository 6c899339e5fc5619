import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { App } from 'aws-cdk-lib';
import { Match, Template } from 'aws-cdk-lib/assertions';
import { parseSettings } from '../../core';
import { READ_ACTIONS } from '../../core/kinds/read-actions';
import { DriftWatchStack } from '../../dist/lib';
import { playBadMorning } from '../../examples/bad-morning';
import { parsePayload } from '../../lambda/on-demand/shared/payload';
import { scripts } from '../../package.json';
import { generatedFiles } from '../../scripts/generated';
import schema from '../../settings.schema.json';
import { storedState, terraformClassic } from '../drift/states';
import { RunningWatch } from '../handlers/running-watch';
import { useScratch } from '../support/checking';
import { childEnvironment, ROOT } from '../support/environment';
import { mustRun, run } from '../support/run';
import { PAGES, read, snippets } from './manual';

const scratch = useScratch();
const shellLines = snippets('sh').flatMap((code) => code.split('\n'));

test.each(Object.entries(generatedFiles()))('%s is as npm run generate makes it', (path, content) => {
  expect(read(path)).toBe(content);
});

test.each(snippets('json settings'))('these settings are valid: %j', (text) => {
  expect(parseSettings(JSON.parse(text))).toEqual(JSON.parse(text));
});

test.each(read('docs/commands.md').match(/\{"action"[^}]*\}/g))('the payload %s is valid', (text) => {
  expect(parsePayload(JSON.parse(text))).toEqual(JSON.parse(text));
});

test('every setting, script and IAM action is as the manual says', () => {
  expect(Object.keys(schema.properties).filter((key) => !read('docs/settings.md').includes(`\`${key}\``))).toEqual([]);
  expect(
    PAGES.flatMap((page) => read(page).match(/(?<=npm run )\w+/g) ?? []).filter((name) => !(name in scripts)),
  ).toEqual([]);
  expect(snippets('text actions').join().trim().split(/\s+/)).toEqual(READ_ACTIONS);
});

test("every link and source path, and each alarm's runbook entry, leads somewhere", () => {
  const links = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\(([^)]+)\)/g)].map(([, target]) =>
      target.startsWith('#') ? page + target : join(dirname(page), target),
    ),
  );
  const entries = [...read('lib/monitoring.ts').matchAll(/runbook\('([\w-]+)'\)/g)].map(
    ([, entry]) => `docs/runbook.md#${entry}`,
  );
  const sources = (read('docs/architecture.md') + read('CONTRIBUTING.md')).match(
    /(?<=`)(\w+\/[\w/.-]+\.(ts|json|md)|(core|aws|iac|commands|lambda)\/[\w/-]+\/(?=`))/g,
  );
  const anchorsIn = (path) =>
    [...read(path).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
      heading
        .toLowerCase()
        .replaceAll(' ', '-')
        .replace(/[^\w-]/g, ''),
    );
  const isThere = ([path, anchor]) => existsSync(join(ROOT, path)) && (!anchor || anchorsIn(path).includes(anchor));
  expect(new Set(entries).size).toBe(4);
  expect([...links, ...entries, ...sources].filter((link) => !isThere(link.split('#')))).toEqual([]);
});

test("the README's alert is what the demo prints", async () => {
  const out = await mustRun(process.execPath, [join(ROOT, 'node_modules/tsx/dist/cli.mjs'), 'examples/demo.ts'], {
    cwd: ROOT,
  });
  for (const finding of snippets('text demo')[0].split('\n\n')) expect(out).toContain(finding);
  expect(out).toMatch(
    /orders keeps crashing[^]*RESOLVED production: orders has stopped failing[^]*Secret auth-key was scheduled for deletion/,
  );
  expect(out).toContain('3 such revisions');
  expect(out).not.toContain('hunter2');
});

test('the sample alert is part of one that the watch sends', async () => {
  const [outage] = (await playBadMorning()).flatMap(({ alerts }) => alerts);
  expect(outage).toMatchObject(JSON.parse(snippets('json alert')[0]));
});

test('getting started gives a stack with the outputs that it names, and a member role that the stack may assume', async () => {
  const page = read('docs/getting-started.md');
  const [settingsText] = snippets('json settings').filter((text) => page.includes(text));
  const settings = JSON.parse(settingsText);
  const [hub, member] = settings.accounts;
  const app = new App({ outdir: join(scratch.path, 'started.out') });
  const env = { account: hub, region: 'us-east-1' };
  const template = Template.fromStack(new DriftWatchStack(app, 'DriftWatch', { settings, env }));
  expect(page.match(/(?<=output `)\w+/g)).toEqual(['EventQueueArnPrefix', 'TestAlertCommand']);
  template.hasOutput('EventQueueArnPrefix', {});
  template.hasOutput('TestAlertCommand', {});
  template.resourcePropertiesCountIs('AWS::SNS::Subscription', { Protocol: 'email' }, 2);
  template.hasResourceProperties('AWS::CloudWatch::Alarm', {
    AlarmDescription: Match.stringLikeRegexp('PagerDuty route'),
  });

  const cwd = dirname(scratch.save('started/drift-watch.config.json', settingsText));
  const flags = /drift-watch (member-role .*) >/.exec(page)[1].split(' ');
  const role = await mustRun(process.execPath, [join(ROOT, 'dist/bin/drift-watch.js'), ...flags], { cwd });
  expect(role).toContain(hub);
  expect(role).toContain('AWS::Events::Rule');
  expect(role).toContain('"DriftWatchReader"');
  expect(JSON.stringify(template.toJSON())).toContain(`:iam::${member}:role/DriftWatchReader`);
});

/** Terraform source that declares a plan's resources, with every argument taken from a variable. */
function sourceOf(plan) {
  const blocks = plan.configuration.root_module.resources.map(({ type, name, expressions }) => {
    const lines = Object.keys(expressions).map((argument) => `  ${argument} = var.${argument}`);
    return [`resource "${type}" "${name}" {`, ...lines, '}'].join('\n');
  });
  return blocks.join('\n');
}

describe('the command', () => {
  const watch = new RunningWatch({ allowMuting: true });
  const { cloud } = watch;
  beforeAll(async () => {
    await cloud.start();
    for (const number of [40, 41, 42]) {
      cloud.scope().restore(JSON.parse(read(`examples/account/web-${number}.json`)).taskDefinition);
    }
    // The watch has been running for three hours.
    await watch.tick(-180);
    await watch.tick(180);
    scratch.save('task-definition.json', read('examples/account/web-41.json'));
    scratch.save('plan.json', read('test/cases/plans/noop-replace-a.json'));
    scratch.save('preview.json', read('test/cases/plans/pulumi-zero-pipe-a.json'));
    scratch.save('infra/main.tf', sourceOf(JSON.parse(read('test/cases/plans/noop-replace-a.json'))));
    for (const file of ['platform.tfstate', 'shop.tfstate']) scratch.save(file, storedState(terraformClassic()));
    for (const folder of ['cdk.out', 'main/cdk.out']) {
      scratch.save(`${folder}/Stack.template.json`, { Resources: { Jobs: { Type: 'AWS::SQS::Queue' } } });
    }
  });
  afterAll(() => cloud.stop());

  test.each(shellLines.filter((line) => /^(npx )?drift-watch /.test(line)))('runs: %s', async (line) => {
    const script = line.replace(
      /^(npx )?drift-watch/,
      `"${process.execPath}" "${join(ROOT, 'dist/bin/drift-watch.js')}"`,
    );
    const { status, err } = await run('sh', ['-c', script], { cwd: scratch.path, env: childEnvironment(cloud.url) });
    expect([status < 2, err]).toEqual([true, '']);
  });
});
