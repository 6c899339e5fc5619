// What a state declares, and how a launcher is read from it.
import type { Place } from '../../core/engine/snapshot';
import { LAUNCHER_DESCRIPTORS } from '../../core/kinds';
import { declaredDefinition } from '../../core/kinds/state-machine/declared-machine';
import { readStateMachine } from '../../core/kinds/state-machine/launcher';
import type { DeclaredLauncher, Identity, Provider } from '../../core/launcher/descriptor';
import type { Launcher, LauncherKind } from '../../core/launcher/launcher';
import type { JsonObject } from '../../core/util/json';
import { toApiForm } from '../../iac/model/api-form';

/** A state's resource that holds launchers, with its attributes as the tool wrote them. */
export interface StateResource extends Place {
  readonly kind: LauncherKind;
  readonly provider: Provider;
  readonly values: JsonObject;
  /** A classic target's rule, if a state declares it. */
  readonly parent?: JsonObject;
  readonly sensitive: ReadonlySet<string>;
  /** `values` and `parent`, with an unknown value at each sensitive place. */
  readonly masked: JsonObject;
  readonly maskedParent?: JsonObject;
}

export interface StateLauncher {
  readonly source: StateResource;
  readonly launcher: Launcher;
}

/** Its settings can be compared with those of a live launcher that has the same identity. */
export function readLaunchers(resource: StateResource, identity: Identity): DeclaredLauncher[] {
  const { kind, provider, values, parent } = resource;
  if (kind === 'state-machine') {
    // In a definition that is deployed, a `${...}` that remains is plain text, such as a shell's variable.
    const launchers = readStateMachine(values, declaredDefinition(values) ?? {}, identity);
    return launchers.map((launcher) => ({ launcher }));
  }
  const context = { identity, provider, pending: false, parent };
  return LAUNCHER_DESCRIPTORS[kind].readResource(toApiForm(values), context);
}
