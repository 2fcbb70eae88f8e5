import { DatePicker } from '@mantine/dates'
import '@mantine/dates/styles.css'

export default function Calendar({ text, onPick }: { text: string; onPick: (day: string) => void }) {
  const day = /^[1-9]\d{3}-\d\d-\d\d/.exec(text)?.[0]
  return (
    <DatePicker
      size="xs"
      highlightToday
      hideOutsideDates
      weekendDays={[]}
      defaultDate={day}
      value={day ?? null}
      ariaLabels={{ nextMonth: 'Next month', previousMonth: 'Previous month' }}
      onChange={(picked) => picked && onPick(picked)}
    />
  )
}
