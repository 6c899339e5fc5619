import type { Config } from '../../core/settings/config';
import type { Failures } from './failures';
import type { ScopeClient } from './scope-client';

/** What every step of a scan needs. */
export interface ScanContext {
  readonly aws: ScopeClient;
  readonly config: Config;
  readonly failures: Failures;
}

/** A pass through everything of one kind. One that does not fit a scan goes on in the next. */
export interface Round {
  readonly startedAt: number;
  /** A read failed on the way, so finishing it will not prove that everything was seen. */
  readonly hasGaps?: boolean;
  /** AWS's token for the next page. */
  readonly token?: string;
}
