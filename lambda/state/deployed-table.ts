import { dynamoTable } from './dynamo-table';
import { environment } from '../runtime/environment';
import { lazy } from '../runtime/lazy';

export const deployedTable = lazy(() => dynamoTable(environment('TABLE_NAME')));
