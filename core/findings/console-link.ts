import { KINDS } from '../kinds';
import type { ConsolePage } from '../kinds/shared/kind';
import { parseArn } from '../util/arn';
import { asText, own } from '../util/json';

const CONSOLES: Readonly<Record<string, string>> = {
  aws: 'console.aws.amazon.com',
  'aws-cn': 'console.amazonaws.cn',
  'aws-us-gov': 'console.amazonaws-us-gov.com',
};

const PAGES: readonly ConsolePage[] = [
  [/^task-definition\/([\w-]+):(\d+)$/, 'ecs/v2/task-definitions/$1/$2/containers?region={region}'],
  ...Object.values(KINDS).flatMap(({ address }) => address.consolePages),
];

/** The AWS console's page for a revision or launcher. It holds only characters that no format needs escaped. */
export function consoleLink(arn: string): string | undefined {
  const home = parseArn(arn);
  const host = home && asText(own(CONSOLES, home.partition));
  if (!home || !host) return undefined;
  const resource = arn.split(':').slice(5).join(':');
  const page = PAGES.find(([pattern]) => pattern.test(resource));
  if (!page) return undefined;
  const path = resource
    .replace(...page)
    .replace('{region}', home.region)
    .replace('{arn}', arn);
  return `https://${host}/${path}`;
}
