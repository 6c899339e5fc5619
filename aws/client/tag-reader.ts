// Has ECS's describes include tags, and does without them where that is denied.
import { TAGS_ACTION } from '../../core/reads/actions';
import type { Config } from '../../core/settings/config';
import type { Json, JsonObject } from '../../core/util/json';
import { pickTags, type Tags } from '../../core/util/tags';
import { type Failures, ReadError } from './failures';
import type { ScopeClient } from './scope-client';

type Describe = 'ecs:DescribeServices' | 'ecs:DescribeTaskDefinition';

export interface TaggedAnswer {
  readonly answer?: JsonObject;
  /** The wanted tags in one of the answer's lists. Undefined if the answer has no tags. */
  readonly tagsIn: (list: Json | undefined) => Tags | undefined;
}

const isDenial = (error: unknown): boolean => error instanceof ReadError && error.failure.cause === 'denied';

async function readWithoutTags(aws: ScopeClient, action: Describe, input: JsonObject): Promise<TaggedAnswer> {
  return { answer: await aws.read(action, input), tagsIn: () => undefined };
}

export class TagReader {
  readonly #denied = new Set<Describe>();

  constructor(
    private readonly keys: readonly string[],
    private readonly failures: Failures,
  ) {}

  async read(aws: ScopeClient, action: Describe, input: JsonObject): Promise<TaggedAnswer> {
    if (this.#denied.has(action)) return readWithoutTags(aws, action, input);
    try {
      const answer = await aws.read(action, { ...input, include: ['TAGS'] });
      return { answer, tagsIn: (list) => pickTags(list, this.keys) };
    } catch (error) {
      if (!isDenial(error)) throw error;
    }

    // If this works, it was the tags that were denied.
    const untagged = await readWithoutTags(aws, action, input);
    this.#denied.add(action);
    this.failures.deniedActions.add(TAGS_ACTION);
    return untagged;
  }
}

/** With tags, if the scan wants any. */
export function describeTagged(aws: ScopeClient, action: Describe, input: JsonObject): Promise<TaggedAnswer> {
  return aws.tagReader?.read(aws, action, input) ?? readWithoutTags(aws, action, input);
}

/** The account, with its describes including the tags that the policy routes by, if there are any. */
export function withTags(aws: ScopeClient, { tagKeys }: Config, failures: Failures): ScopeClient {
  return tagKeys.length > 0 ? { ...aws, tagReader: new TagReader(tagKeys, failures) } : aws;
}
