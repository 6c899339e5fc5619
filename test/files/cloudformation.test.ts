import { App, Stack } from 'aws-cdk-lib';
import { Cluster, ContainerImage, FargateTaskDefinition } from 'aws-cdk-lib/aws-ecs';
import { Rule, Schedule } from 'aws-cdk-lib/aws-events';
import { EcsTask } from 'aws-cdk-lib/aws-events-targets';
import { diffDefinitions } from '../../core';
import { readNamedFile } from '../../iac/file';
import { check, useScratch } from '../support/checking';
import { rulesOf } from '../support/scanning';

const scratch = useScratch();

const template = (override, tag = 'stable') => `
Parameters:
  Tag: { Type: String, Default: ${tag} }
Resources:
  Task:
    Type: AWS::ECS::TaskDefinition
    Properties:
      Cpu: 1024
      Memory: 2GB
      PidMode: !Ref AWS::NoValue
      ContainerDefinitions:
        - Name: app
          Image: !Sub app:\${Tag}
          Cpu: 512
          Memory: 1024
  Pipe:
    Type: AWS::Pipes::Pipe
    Properties:
      Target: !GetAtt Cluster.Arn
      TargetParameters:
        EcsTaskParameters:
          TaskDefinitionArn: !Ref Task
          Overrides:
            ContainerOverrides:
              - ${override}
`;

test.each([
  ['{ Name: app }', []],
  ['{ Name: app, Cpu: 0 }', ['override-zero-cpu']],
  ['{ Name: app, Memory: 4096 }', ['override-exceeds-task']],
  ['{ Name: app, Memory: !If [Big, 4096, 512] }', ['override-exceeds-task']],
  ['{ Name: !Ref Container }', []],
  ['{ Name: !Join ["", [wor, ker]] }', ['override-unknown-container']],
])('a Pipe with the override %s raises %j', async (override, rules) => {
  const report = await check([scratch.save('stack.yaml', template(override))]);
  expect([report.complete, rulesOf(report.findings)]).toEqual([true, rules]);
});

test("an expression equals itself only while its parameter's declaration does", async () => {
  const body = async (tag) =>
    (await readNamedFile(scratch.save('stack.yaml', template('{}', tag)))).definitions[0].body;
  expect(diffDefinitions(await body('stable'), await body('stable')).verdict).toBe('equivalent');
  expect(diffDefinitions(await body('stable'), await body('edge'))).toMatchObject({
    verdict: 'changed',
    unknown: ['containerDefinitions[app].image'],
  });
});

test("a cdk.out folder is read, with an override's tokens left open", async () => {
  const app = new App({ outdir: `${scratch.path}/cdk.out` });
  const stack = new Stack(app, 'Jobs');
  const [cluster, taskDefinition] = [new Cluster(stack, 'Cluster'), new FargateTaskDefinition(stack, 'Task')];
  taskDefinition.addContainer('app', { image: ContainerImage.fromRegistry('app:1') });
  const containerOverrides = [
    { containerName: 'app', cpu: 512, environment: [{ name: 'CLUSTER', value: cluster.clusterName }] },
  ];
  new Rule(stack, 'Nightly', {
    schedule: Schedule.expression('rate(1 day)'),
    targets: [new EcsTask({ cluster, taskDefinition, containerOverrides })],
  });
  expect(await check([app.synth().directory])).toMatchObject({
    complete: true,
    findings: [{ rule: 'override-exceeds-task', title: expect.stringContaining('512 CPU units in a task of 256') }],
  });
});
