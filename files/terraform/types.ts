import type { JsonObject } from '../../core/util/json';
import { type ResourceType, resourceTypesOf } from '../resources/types';

const TYPES = resourceTypesOf('terraform');

/** The type of a resource or data source. */
export const typeNamed = (name: unknown): ResourceType | undefined => TYPES.get(name);

/** Data sources share their type names with resources, but only describe what is managed elsewhere. */
export const typeOf = (resource: JsonObject): ResourceType | undefined =>
  resource.mode === 'data' ? undefined : typeNamed(resource.type);
