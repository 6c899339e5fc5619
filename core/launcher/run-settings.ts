// The settings that every kind of launcher passes on to ECS.
import { parseReference, type Reference } from '../util/arn';
import type { Json } from '../util/json';
import { isUnknown } from '../util/unknown';
import type { Launcher } from './launcher';
import { dig, isPresent, knownText, listItems, type Path, pick } from './loose';

type RunSettings = Pick<Launcher, 'fargate' | 'platformVersion' | 'hasNetwork'>;

function runsOnFargate(parameters: Json | undefined): boolean | undefined {
  const [firstProvider] = listItems(pick(parameters, 'capacityProviderStrategy', 'capacityProviderStrategies'));
  const capacity = knownText(pick(parameters, 'launchType') ?? pick(firstProvider, 'capacityProvider'));
  // With neither a launch type nor a strategy, the cluster's default decides.
  if (capacity === undefined) return undefined;
  return capacity === 'FARGATE' || capacity === 'FARGATE_SPOT';
}

function hasNetwork(parameters: Json | undefined): boolean | undefined {
  const network = pick(parameters, 'networkConfiguration');
  if (isUnknown(pick(network, 'awsvpcConfiguration'))) return undefined;
  return isPresent(network);
}

export function readRunSettings(parameters: Json | undefined): RunSettings {
  return {
    fargate: runsOnFargate(parameters),
    platformVersion: knownText(pick(parameters, 'platformVersion')),
    hasNetwork: hasNetwork(parameters),
  };
}

export function referenceAt(holder: Json | undefined, path: Path): Reference | undefined {
  const text = knownText(dig(holder, ...path));
  return text === undefined ? undefined : parseReference(text);
}
