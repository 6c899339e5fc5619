import { parseArn } from '../util/arn';

const CONSOLES: Readonly<Record<string, string>> = {
  aws: 'console.aws.amazon.com',
  'aws-cn': 'console.amazonaws.cn',
  'aws-us-gov': 'console.amazonaws-us-gov.com',
};

/** The pattern of an ARN's resource part, and the path of its page. */
const PAGES: readonly (readonly [RegExp, string])[] = [
  [/^task-definition\/([\w-]+):(\d+)$/, 'ecs/v2/task-definitions/$1/$2/containers?region={region}'],
  [/^service\/([\w-]+)\/([\w-]+)$/, 'ecs/v2/clusters/$1/services/$2/health?region={region}'],
  [/^pipe\/([\w.-]+)$/, 'events/home?region={region}#/pipes/$1'],
  [/^rule\/([\w.-]+)$/, 'events/home?region={region}#/eventbus/default/rules/$1'],
  [/^rule\/([\w.-]+)\/([\w.-]+)$/, 'events/home?region={region}#/eventbus/$1/rules/$2'],
  [/^schedule\/([\w.-]+)\/([\w.-]+)$/, 'scheduler/home?region={region}#schedules/$1/$2'],
  [/^stateMachine:[\w.-]+$/, 'states/home?region={region}#/statemachines/view/{arn}'],
];

/** The AWS console's page for a revision or launcher. It holds only characters that no format needs escaped. */
export function consoleLink(arn: string): string | undefined {
  const home = parseArn(arn);
  const host = home && Object.hasOwn(CONSOLES, home.partition) ? CONSOLES[home.partition] : undefined;
  const resource = arn.split(':').slice(5).join(':');
  const page = PAGES.find(([pattern]) => pattern.test(resource));
  if (!home || !host || !page) return undefined;
  const path = resource
    .replace(...page)
    .replace('{region}', home.region)
    .replace('{arn}', arn);
  return `https://${host}/${path}`;
}
