// Has ECS's describes include tags, and does without them where that is denied.
import type { Json, JsonObject } from '../util/json';
import { pickTags, type Tags } from '../util/tags';
import { ReadError } from './failure';
import type { Reader } from './reader';

/** No call has this name. ECS may ask for it when a describe includes tags, which only routing by tag needs. */
export const TAGS_ACTION = 'ecs:ListTagsForResource';

export interface TaggedAnswer {
  readonly answer?: JsonObject;
  /** The wanted tags in one of the answer's lists. Undefined if the answer has no tags. */
  readonly tagsIn: (list: Json | undefined) => Tags | undefined;
}

const isDenial = (error: unknown): boolean => error instanceof ReadError && error.failure.cause === 'denied';

async function readWithoutTags<Action extends string>(
  aws: Reader<Action>,
  action: NoInfer<Action>,
  input: JsonObject,
): Promise<TaggedAnswer> {
  return { answer: await aws.read(action, input), tagsIn: () => undefined };
}

export class TagReader {
  readonly #denied = new Set<string>();

  /** A denial is added to `deniedActions`. */
  constructor(
    private readonly keys: readonly string[],
    private readonly deniedActions: Set<string>,
  ) {}

  async read<Action extends string>(
    aws: Reader<Action>,
    action: NoInfer<Action>,
    input: JsonObject,
  ): Promise<TaggedAnswer> {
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
    this.deniedActions.add(TAGS_ACTION);
    return untagged;
  }
}

/** With tags, if the scan wants any. */
export function describeTagged<Action extends string>(
  aws: Reader<Action>,
  action: NoInfer<Action>,
  input: JsonObject,
): Promise<TaggedAnswer> {
  return aws.tagReader?.read(aws, action, input) ?? readWithoutTags(aws, action, input);
}
