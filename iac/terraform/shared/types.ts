import type { JsonObject } from '../../../core/util/json';
import { type ResourceType, resourceTypesOf } from '../../model/resource';

/** The type of a resource or data source. */
export const typeNamed = resourceTypesOf('terraform');

/** Data sources share their type names with resources, but only describe what is managed elsewhere. */
export const typeOf = (resource: JsonObject): ResourceType | undefined =>
  resource.mode === 'data' ? undefined : typeNamed(resource.type);
