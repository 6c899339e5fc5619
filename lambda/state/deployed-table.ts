import { lazy } from '../../core/util/collections';
import { environment } from '../runtime/environment';
import { dynamoTable } from './dynamo-table';

export const deployedTable = lazy(() => dynamoTable(environment('TABLE_NAME')));
