// Where a change takes a service: back, somewhere that only CodeDeploy may, or nowhere at all.
import { check, useScratch } from '../support/checking';
import {
  plan,
  replacedDefinition,
  resourceChange,
  revisionArn,
  SERVICE,
  serviceValues,
  updatedService,
} from '../support/plans';
import { rulesOf } from '../support/scanning';

const scratch = useScratch();
const checked = (document) => check([scratch.save('input.json', document)]);

describe('a Pulumi preview', () => {
  const type = 'aws:ecs/service:Service';
  const urn = `urn:pulumi:dev::shop::${type}::web`;
  const OWN = { taskDefinition: ['urn:pulumi:dev::shop::aws:ecs/taskDefinition:TaskDefinition::web'] };
  const at = (revision) => ({ name: 'web', taskDefinition: revisionArn(`web:${revision}`) });
  const state = (given, stored = given) => ({ urn, type, inputs: at(given), outputs: at(stored) });
  function update(oldState, revision, propertyDependencies = {}) {
    return { op: 'update', urn, oldState, newState: { urn, type, inputs: at(revision), propertyDependencies } };
  }

  test.each([
    ['a refresh changed the outputs', [update(state(4, 5), 4)]],
    ['a refresh changed the inputs too', [update(state(5), 4, OWN)]],
    ['it refreshes first', [{ op: 'refresh', urn, oldState: state(4), newState: state(5) }, update(state(5), 4)]],
  ])('warns of a rollback when %s', async (_, steps) => {
    const { findings } = await checked({ steps });
    expect(findings).toMatchObject([
      { title: 'Service web would be rolled back from web:5 to web:4', fix: expect.stringContaining('ignoreChanges') },
    ]);
  });

  test.each([
    ['the program names an older revision on purpose', update(state(5), 4)],
    ['the service moves on', update(state(3), 4, OWN)],
  ])('is quiet when %s', async (_, step) => {
    expect((await checked({ steps: [step] })).findings).toEqual([]);
  });
});

describe('a CODE_DEPLOY service', () => {
  test.each([
    ['CODE_DEPLOY', 'web:8', ['launcher-invalid']],
    ['CODE_DEPLOY', 'web:7', []],
    ['ECS', 'web:8', []],
  ])('in a plan: under %s, going from web:7 to %s raises %j', async (type, name, rules) => {
    const controller = { deployment_controller: [{ type }] };
    const change = updatedService(controller, { ...controller, desired_count: 3, task_definition: revisionArn(name) });
    expect(rulesOf((await checked(plan([change]))).findings)).toEqual(rules);
  });

  function stack(Image, service = {}, rest = {}) {
    const Properties = { Family: 'web', Memory: '512', ContainerDefinitions: [{ Name: 'app', Image }] };
    const ofService = { TaskDefinition: { Ref: 'Task' }, DeploymentController: { Type: 'CODE_DEPLOY' }, ...service };
    const Task = { Type: 'AWS::ECS::TaskDefinition', Properties };
    return { ...rest, Resources: { Task, Service: { Type: 'AWS::ECS::Service', Properties: ofService } } };
  }
  const both = (service, rest) => [stack('web:1', service, rest), stack('web:2', service, rest)];
  const CUT = { 'Fn::Select': [5, { 'Fn::Split': [':', { Ref: 'Task' }] }] };

  test.each([
    ['a new image', both(), ['launcher-invalid']],
    [
      'another pin',
      [stack('web:1', { TaskDefinition: 'web:1' }), stack('web:1', { TaskDefinition: 'web:2' })],
      ['launcher-invalid'],
    ],
    ['another count', [stack('web:1'), stack('web:1', { DesiredCount: 2 })], []],
    ['a new service', [stack('web:1'), stack('web:2', { ServiceName: 'next' })], []],
    ['a blue/green hook', both({}, { Hooks: { Deploy: { Type: 'AWS::CodeDeploy::BlueGreen' } } }), []],
    ['a bare family', both({ TaskDefinition: 'web' }), []],
    ['a family cut from the ARN', both({ TaskDefinition: CUT }), []],
    ['an unknown controller', both({ DeploymentController: { Type: { Ref: 'Controller' } } }), []],
  ])('in a template: %s', async (_, [before, after], rules) => {
    const base = scratch.save('before/stack.json', before);
    const { findings } = await check([scratch.save('after/stack.json', after)], {}, { base });
    expect(rulesOf(findings)).toEqual(rules);
  });
});

describe('a changed definition', () => {
  const kept = (task_definition) =>
    resourceChange(SERVICE, ['no-op'], serviceValues({ task_definition }), serviceValues({ task_definition }));
  const changed = replacedDefinition({}, { image: 'example/app:2' });
  const notesOf = ({ notes }) => notes.filter((note) => note.includes('will not reach'));

  test.each([
    [revisionArn('web:7'), 'web:7'],
    ['web', 'the revision that it runs'],
  ])('does not reach a service that keeps %s, which is no finding', async (reference, running) => {
    const report = await checked(plan([changed, kept(reference)]));
    expect(report.findings).toEqual([]);
    expect(notesOf(report)).toEqual([expect.stringContaining(`Service web stays on ${running}`)]);
  });

  test.each([
    [
      'follows it',
      [changed, updatedService({}, { task_definition: null }, { after_unknown: { task_definition: true } })],
    ],
    ['runs another family', [changed, kept(revisionArn('api:7'))]],
    ['misses nothing', [replacedDefinition({}, { essential: true }), kept(revisionArn('web:7'))]],
  ])('needs no note when the service %s', async (_, changes) => {
    expect(notesOf(await checked(plan(changes)))).toEqual([]);
  });
});
