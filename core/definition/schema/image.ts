// Takes an image's name apart, as Docker does.
import { credentialsIn } from './redact';

const DOCKER_HUB = 'docker.io';
const DOCKER_HUB_ALIASES = ['index.docker.io', 'registry-1.docker.io', 'registry.hub.docker.com'];
/** A tag holds no slash, which tells it from a registry's port. */
const NAME_TAG_AND_DIGEST = /^(?<name>.*?)(?::(?<tag>[^:/@]+))?(?:@(?:sha\d+:)?(?<digest>[^@]*))?$/s;

export const IMAGE_PATH = /^containerDefinitions\[([^\]]*)\]\.image$/;

export interface Image {
  readonly registry: string;
  readonly repository: string;
  readonly tag?: string;
  /** Without the name of its algorithm. */
  readonly digest?: string;
}

function withoutCredentials(image: string): string {
  const credentials = credentialsIn(image);
  return credentials === '' ? image : image.slice(credentials.length + 1);
}

const isHost = (segment: string): boolean => /[.:A-Z]/.test(segment) || segment === 'localhost';

function normalRegistry(host: string): string {
  const registry = host.toLowerCase().replace(/:443$/, '');
  return DOCKER_HUB_ALIASES.includes(registry) ? DOCKER_HUB : registry;
}

/** `nginx` is the repository `library/nginx` in the registry `docker.io`. */
export function parseImage(image: string): Image {
  const { name = '', tag, digest } = NAME_TAG_AND_DIGEST.exec(withoutCredentials(image))?.groups ?? {};
  const [first = '', ...rest] = name.split('/');
  const hasHost = rest.length > 0 && isHost(first);
  const registry = hasHost ? normalRegistry(first) : DOCKER_HUB;
  const path = hasHost ? rest.join('/') : name;
  const isOfficial = registry === DOCKER_HUB && !path.includes('/');
  return { registry, repository: isOfficial ? `library/${path}` : path, tag, digest };
}

export function haveSameSource(a: Image, b: Image): boolean {
  return a.registry === b.registry && a.repository === b.repository;
}
