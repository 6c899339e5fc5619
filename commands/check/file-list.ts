import { shortList } from '../../core/util/words';

const MAX_FILES_NAMED = 4;

/** For a note: `a.json, b.json, c.json, d.json and 3 more`. */
export const fileList = (files: readonly string[]): string => shortList(files, MAX_FILES_NAMED);
