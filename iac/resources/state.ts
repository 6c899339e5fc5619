import type { Contents } from '../model/contents';
import { contentsOf } from './contents';
import type { Resource } from './resource';
import type { Tool } from './types';

/** What Terraform or Pulumi believes to be deployed. */
export interface State {
  readonly file: string;
  readonly tool: Tool;
  readonly resources: readonly Resource[];
}

export function contentsOfState(resources: readonly Resource[], file: string, tool: Tool): Contents {
  return { ...contentsOf(resources, file, tool), states: [{ file, tool, resources }] };
}
