// Whether CloudFormation itself moves a service to a new revision, or leaves that to CodeDeploy.
import { asObject, type JsonObject } from '../../core/util/json';
import type { FileLauncher } from '../model/contents';

function hasBlueGreenHook({ Transform = null, Hooks = null }: JsonObject): boolean {
  return /AWS::CodeDeploy(::)?BlueGreen/.test(JSON.stringify([Transform, Hooks]));
}

/** A common way to follow a family is to cut the revision off the definition's ARN. */
function mayCutRevision(resource: JsonObject): boolean {
  const written = asObject(resource.Properties).TaskDefinition ?? null;
  return JSON.stringify(written).includes('Fn::Split');
}

/** `launchers` are those of `resource`. */
export function markUpdatedByStack(
  launchers: FileLauncher[],
  resource: JsonObject,
  template: JsonObject,
): FileLauncher[] {
  const isCodeDeployed = launchers.some(({ launcher }) => launcher.isCodeDeployed);
  if (!isCodeDeployed || hasBlueGreenHook(template) || mayCutRevision(resource)) return launchers;
  return launchers.map((one) => ({ ...one, isUpdatedByStack: true }));
}
