import { type ComponentProps, type ComponentType, createContext, useContext } from 'react';
import { TextField } from './fields.tsx';

export type TemplateTextProps = ComponentProps<typeof TextField>;

/** A page that knows the variables in scope supplies an editor that completes and checks them. */
export const TemplateEditorContext = createContext<ComponentType<TemplateTextProps>>(TextField);

/** A field for text that may hold `${…}`. */
export function TemplateText(props: TemplateTextProps) {
  const Editor = useContext(TemplateEditorContext);
  return <Editor {...props} />;
}
