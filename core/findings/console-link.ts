import { homeOf } from '../util/arn';

const CONSOLES: Readonly<Record<string, string>> = {
  aws: 'console.aws.amazon.com',
  'aws-cn': 'console.amazonaws.cn',
  'aws-us-gov': 'console.amazonaws-us-gov.com',
};

/** `@` stands for the region, and `%` for the whole ARN. */
const PAGES: readonly (readonly [RegExp, string])[] = [
  [/^task-definition\/([\w-]+):(\d+)$/, 'ecs/v2/task-definitions/$1/$2/containers?region=@'],
  [/^service\/([\w-]+)\/([\w-]+)$/, 'ecs/v2/clusters/$1/services/$2/health?region=@'],
  [/^pipe\/([\w.-]+)$/, 'events/home?region=@#/pipes/$1'],
  [/^rule\/([\w.-]+)$/, 'events/home?region=@#/eventbus/default/rules/$1'],
  [/^rule\/([\w.-]+)\/([\w.-]+)$/, 'events/home?region=@#/eventbus/$1/rules/$2'],
  [/^schedule\/([\w.-]+)\/([\w.-]+)$/, 'scheduler/home?region=@#schedules/$1/$2'],
  [/^stateMachine:[\w.-]+$/, 'states/home?region=@#/statemachines/view/%'],
];

/** The AWS console's page for a revision or launcher. It holds only characters that no format needs escaped. */
export function consoleLink(arn: string): string | undefined {
  const home = homeOf(arn);
  const host = home && Object.hasOwn(CONSOLES, home.partition) ? CONSOLES[home.partition] : undefined;
  const resource = arn.split(':').slice(5).join(':');
  const page = PAGES.find(([pattern]) => pattern.test(resource));
  if (!home || !host || !page) return undefined;
  const path = resource
    .replace(...page)
    .replace('@', home.region)
    .replace('%', arn);
  return `https://${host}/${path}`;
}
