// The active accounts of an AWS organisation, or of some of its units.
import {
  type Account,
  ListAccountsCommand,
  ListAccountsForParentCommand,
  ListOrganizationalUnitsForParentCommand,
  OrganizationsClient,
} from '@aws-sdk/client-organizations';
import { type Failure, malformedAnswer, NO_ACCOUNTS, ReadError } from '../../core/reads/failure';
import type { ListedAccount } from '../../core/settings/scopes';
import type { OrganizationSettings } from '../../core/settings/settings';
import { remember } from '../../core/util/collections';
import { byText } from '../../core/util/json';
import type { Access } from './connect';
import { roleCredentials } from './credentials';
import { classify } from './errors';
import { outOfTime } from './failures';
import { Pacer } from './pacer';
import { TIMEOUTS } from './timing';

/** A listing is whole, or it has failed. Half of one would look as if accounts had left. */
export type AccountListing = { readonly accounts: readonly ListedAccount[] } | { readonly failure: Failure };

export type ListingAccess = Pick<Access, 'ownRegion' | 'ownCredentials' | 'profile' | 'clock' | 'deadline'>;

/** AWS allows each of these calls 5 a second or more. */
const CALLS_PER_SECOND = 4;
const MAX_BURST = 4;

interface Page<T> {
  readonly items?: readonly T[];
  readonly token?: string;
}

class Lister {
  readonly #pacers = new Map<string, Pacer>();
  readonly #options: { readonly abortSignal?: AbortSignal };

  constructor(
    private readonly client: OrganizationsClient,
    private readonly access: ListingAccess,
  ) {
    const { clock, deadline } = access;
    const timeLeft = deadline === undefined ? undefined : Math.max(0, Math.ceil(deadline - clock.now()));
    this.#options = { abortSignal: timeLeft === undefined ? undefined : AbortSignal.timeout(timeLeft) };
  }

  allAccounts(): Promise<Account[]> {
    return this.#readAll('organizations:ListAccounts', async (NextToken) => {
      const answer = await this.client.send(new ListAccountsCommand({ NextToken }), this.#options);
      return { items: answer.Accounts, token: answer.NextToken };
    });
  }

  /** AWS lists only a unit's direct children, so the units below it are visited in turn. */
  async accountsUnder(units: readonly string[]): Promise<Account[]> {
    const accounts: Account[] = [];
    // A set's loop also visits what is added on the way.
    const toVisit = new Set(units);
    for (const unit of toVisit) {
      const own = this.#accountsIn(unit);
      const children = this.#unitsIn(unit);
      // If both fail, the same one must be reported in every tick. Otherwise a lasting failure looks new each time.
      await Promise.allSettled([own, children]);
      accounts.push(...(await own));
      for (const child of await children) toVisit.add(child);
    }
    return accounts;
  }

  #accountsIn(ParentId: string): Promise<Account[]> {
    return this.#readAll('organizations:ListAccountsForParent', async (NextToken) => {
      const answer = await this.client.send(new ListAccountsForParentCommand({ ParentId, NextToken }), this.#options);
      return { items: answer.Accounts, token: answer.NextToken };
    });
  }

  #unitsIn(ParentId: string): Promise<string[]> {
    return this.#readAll('organizations:ListOrganizationalUnitsForParent', async (NextToken) => {
      const command = new ListOrganizationalUnitsForParentCommand({ ParentId, NextToken });
      const answer = await this.client.send(command, this.#options);
      return { items: answer.OrganizationalUnits?.flatMap(({ Id }) => Id ?? []), token: answer.NextToken };
    });
  }

  /** A page may be empty while a token remains. */
  async #readAll<T>(action: string, readPage: (token: string | undefined) => Promise<Page<T>>): Promise<T[]> {
    const { clock, deadline = Infinity } = this.access;
    const pacer = remember(this.#pacers, action, () => new Pacer(CALLS_PER_SECOND, clock, deadline, MAX_BURST));
    const items: T[] = [];
    let token: string | undefined;
    do {
      await pacer.take();
      const page = await readPage(token).catch((error: unknown) => {
        if (this.#options.abortSignal?.aborted) throw outOfTime();
        throw error instanceof ReadError ? error : new ReadError(classify(error, action));
      });
      if (!page.items) throw malformedAnswer(action);
      items.push(...page.items);
      token = page.token;
    } while (token);
    return items;
  }
}

/** In the order of their ids. An account that moves between units during the listing may come twice. */
function activeOnes(accounts: readonly Account[]): ListedAccount[] {
  const byId = new Map<string, ListedAccount>();
  for (const { Id, Name, State, Status } of accounts) {
    // `Status` is the older field, which AWS is retiring.
    if (Id !== undefined && (State ?? Status) === 'ACTIVE') byId.set(Id, { id: Id, name: Name });
  }
  return [...byId.values()].sort((a, b) => byText(a.id, b.id));
}

export async function listAccounts(
  { units, roleArn }: OrganizationSettings,
  access: ListingAccess,
): Promise<AccountListing> {
  const { ownRegion: region = 'us-east-1', ownCredentials, profile, clock } = access;
  const own = { region, profile, credentials: ownCredentials };
  const credentials = roleArn === undefined ? ownCredentials : roleCredentials(roleArn, own, clock);
  const client = new OrganizationsClient({ ...own, credentials, maxAttempts: 6, requestHandler: TIMEOUTS });
  const lister = new Lister(client, access);
  try {
    const accounts = activeOnes(await (units ? lister.accountsUnder(units) : lister.allAccounts()));
    if (accounts.length > 0) return { accounts };
    const action = units ? 'organizations:ListAccountsForParent' : 'organizations:ListAccounts';
    return { failure: { part: 'organization', action, cause: 'failed', code: NO_ACCOUNTS } };
  } catch (error) {
    if (!(error instanceof ReadError)) throw error;
    return { failure: { ...error.failure, part: 'organization' } };
  } finally {
    client.destroy();
  }
}
