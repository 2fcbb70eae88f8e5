import { useThrottledState } from '@mantine/hooks'
import { useQueries, useQueryClient, type QueryKey } from '@tanstack/react-query'
import { useCallback } from 'react'

const PAGE_SIZE = 100

export interface Page<Row> {
  total: number
  rows: Row[]
}

/** A long list of which only the part in view is held. */
export interface PagedRows<Row> {
  /** Undefined until the first page is here. */
  total: number | undefined
  error: Error | null
  at: (index: number) => Row | undefined
  /** The position of a row that is held, if one matches. */
  find: (matches: (row: Row) => boolean) => number | undefined
  /** Says which rows are in view. */
  show: (first: number, end: number) => void
  /** The rows from `first` up to `end`, if they are all held. */
  held: (first: number, end: number) => Row[] | undefined
  retry: () => void
}

const pageOf = (index: number) => Math.floor(index / PAGE_SIZE)
const range = (first: number, end: number) => Array.from({ length: Math.max(0, end - first) }, (_, i) => first + i)

export function usePagedRows<Row>(
  key: QueryKey,
  fetchRows: (offset: number, limit: number, signal: AbortSignal, previous?: Page<Row>) => Promise<Page<Row>>,
): PagedRows<Row> {
  const client = useQueryClient()
  // Dragging the scrollbar passes thousands of pages, and only a few are worth fetching.
  const [firstPage, setFirstPage] = useThrottledState(0, 80)
  const [lastPage, setLastPage] = useThrottledState(0, 80)
  // The first page is always held, so that the total is known during a jump.
  const pages = [...new Set([0, ...range(firstPage, Math.min(lastPage, firstPage + 3) + 1)])]
  const results = useQueries({
    queries: pages.map((page) => ({
      queryKey: [...key, page],
      queryFn: ({ signal }: { signal: AbortSignal }) =>
        fetchRows(page * PAGE_SIZE, PAGE_SIZE, signal, client.getQueryData([...key, page])),
    })),
  })
  const at = (index: number) => results[pages.indexOf(pageOf(index))]?.data?.rows[index % PAGE_SIZE]

  return {
    total: results[0]?.data?.total,
    error: results.find((result) => result.error)?.error ?? null,
    at,
    find: (matches) =>
      pages
        .flatMap((page) => range(page * PAGE_SIZE, (page + 1) * PAGE_SIZE))
        .find((index) => {
          const row = at(index)
          return row !== undefined && matches(row)
        }),
    show: useCallback(
      (first, end) => {
        setFirstPage(pageOf(first))
        setLastPage(pageOf(end))
      },
      [setFirstPage, setLastPage],
    ),
    held: (first, end) => {
      const rows = range(first, end).map(at)
      return rows.every((row) => row !== undefined) ? rows : undefined
    },
    retry: () => void client.invalidateQueries({ queryKey: key }),
  }
}

const BATCH_SIZE = 10_000

/** Fetches a range of any length, in the largest batches that the backend gives. */
export async function fetchRange<Row>(
  first: number,
  end: number,
  fetchBatch: (offset: number, limit: number) => Promise<Row[]>,
): Promise<Row[]> {
  const batches: Row[][] = []
  for (let offset = first; offset < end; offset += BATCH_SIZE) {
    batches.push(await fetchBatch(offset, Math.min(BATCH_SIZE, end - offset)))
  }
  return batches.flat()
}
