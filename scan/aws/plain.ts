import type { Json } from '../../core/util/json';

/** An SDK answer as the JSON that the AWS CLI would print, dates as text. */
export const plain = (answer: object): Json => JSON.parse(JSON.stringify(answer)) as Json;
