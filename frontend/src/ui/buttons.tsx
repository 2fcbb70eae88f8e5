import { ActionIcon, Button, Menu, Tooltip, type ButtonProps } from '@mantine/core'
import { useTimeout } from '@mantine/hooks'
import { Check, Copy, Ellipsis } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { backend } from '../api/backend'
import { report } from './errors'

interface IconButtonProps {
  label: string
  disabled?: boolean
  onClick: () => void
  children: ReactNode
}

export function IconButton({ label, ...props }: IconButtonProps) {
  return (
    <Tooltip label={label}>
      <ActionIcon aria-label={label} bg={props.disabled ? 'transparent' : undefined} {...props} />
    </Tooltip>
  )
}

/** A "…" button with a menu. */
export function MoreMenu({ label, children }: { label: string; children: ReactNode }) {
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <ActionIcon aria-label={label}>
          <Ellipsis />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>{children}</Menu.Dropdown>
    </Menu>
  )
}

export function CopyButton({ text, children, ...props }: ButtonProps & { text: string; autoFocus?: boolean }) {
  const [copied, setCopied] = useState(false)
  const reset = useTimeout(() => setCopied(false), 2000)
  async function copy() {
    await backend.CopyText(text)
    setCopied(true)
    reset.start()
  }
  return (
    <Button
      leftSection={copied ? <Check /> : <Copy />}
      onClick={() => void copy().catch(report('Not copied'))}
      {...props}
    >
      {copied ? 'Copied' : children}
    </Button>
  )
}

/** The key that goes with letters in shortcuts. */
export const MOD = navigator.userAgent.includes('Mac') ? '⌘' : 'Ctrl+'
